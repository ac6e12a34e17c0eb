#pragma once

#include <deque>
#include <vector>

#include "runtime/model/root_visitor.h"
#include "runtime/services/jni/jni_support.h"

// What the files that implement JNI share.
namespace jkiln {

// Whether any release has this version of JNI, and whether the one in use does.
bool isKnownJniVersion(jint version);
bool isSupportedJniVersion(jint version);

// A thread's local references: a stack of frames, of which a call of a native method gets its first only when
// it needs one. A deleted reference is a slot that holds null. Only for a thread in the Java state.
class LocalReferences {
 public:
  Object** add(Object* object);

  // Around each call of a native method.
  void beginCall() { ++callDepth_; }
  void endCall() {
    if (newestFrameDepth_ == callDepth_) dropFramesOfCall();
    --callDepth_;
  }

  // PushLocalFrame and PopLocalFrame, which pops only what the same call has pushed.
  void pushFrame() { openFrame(true); }
  void popFrame();

  void visit(RootVisitor& visitor);

  // These two are for -Xcheck:jni.
  bool holds(Object* const* slot) const;
  // A function that may have thrown during this call, since which nobody has looked for an exception; or
  // null.
  const char*& uncheckedFunction();

 private:
  struct LocalFrame {
    size_t start;
    uint32_t callDepth;
    bool wasPushed;
    const char* uncheckedFunction = nullptr;  // In the first frame of a call.
  };

  void openFrame(bool isPushed);
  void dropFrame();
  void dropFramesOfCall();
  void findDeletedSlots();

  uint32_t callDepth_ = 0;
  uint32_t newestFrameDepth_ = 0;  // Zero if there is no frame.
  std::deque<Object*> slots_;      // Its elements never move.
  std::vector<LocalFrame> frames_;
  std::vector<Object**> reusable_;  // Deleted slots of the newest frame.
};

struct JniEnvironment : JniEnvironmentBase {
  LocalReferences locals;
  uint32_t criticalRegions = 0;  // Only -Xcheck:jni counts them.
};

// Foreign code often calls on without looking for an exception. This sets that one aside for a scope, and
// puts it back unless a newer one is pending.
class SuspendedException {
 public:
  explicit SuspendedException(Thread& thread)
      : thread_(thread), exception_(thread, std::exchange(thread.exception, nullptr)) {}
  SuspendedException(const SuspendedException&) = delete;
  SuspendedException& operator=(const SuspendedException&) = delete;
  ~SuspendedException() {
    if (thread_.exception == nullptr) thread_.exception = exception_.slot();
  }

 private:
  Thread& thread_;
  Local exception_;
};

// As enterVm, for a body that may throw or run Java code.
template <typename Body>
auto enterJni(JNIEnv* env, Body body) {
  return enterVm(env, [&](Thread& thread) {
    const SuspendedException suspended(thread);
    return body(thread);
  });
}

// The same for a body that gives a Throws<Ref>, which becomes a local reference.
template <typename Reference = jobject, typename Body>
Reference enterJniForObject(JNIEnv* env, Body body) {
  return static_cast<Reference>(enterJni(env, [&](Thread& thread) -> Throws<jobject> {
    return newLocalRef(thread, TRY(Throws<Ref>(body(thread))));
  }));
}

// A jmethodID is the Method's 32-bit address, below the serial number of its class. So it costs nothing to
// make, and one whose class has been unloaded can be told.
inline jmethodID idOf(const Method* method) {
  return reinterpret_cast<jmethodID>(uint64_t{method->holder->serial} << 32 | LowPointer(method).address());
}
inline Method* methodOf(jmethodID id) {
  return LowPointer<Method>::fromAddress(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(id)));
}
inline uint32_t classSerialOf(jmethodID id) { return reinterpret_cast<uintptr_t>(id) >> 32; }
inline jfieldID idOf(const Field* field) { return reinterpret_cast<jfieldID>(const_cast<Field*>(field)); }
inline Field* fieldOf(jfieldID id) { return reinterpret_cast<Field*>(id); }

// Each fills in its part of the function table.
void addReferenceFunctions(JNINativeInterface_& table);
void addClassFunctions(JNINativeInterface_& table);
void addMemberFunctions(JNINativeInterface_& table);
void addDataFunctions(JNINativeInterface_& table);

// RegisterNatives for one method. Null unbinds it. A method that the VM implements stays as it is.
void registerNative(Thread& thread, Method* method, void* function);
// The native method that an agent has renamed in order to put this one in its place, or null.
Method* wrappedNativeOf(const Method* wrapper);

// The one that all threads use. An agent may change it.
std::span<void*> jniFunctionTable();

}  // namespace jkiln

// The primitive types as JNI's functions spell them: `X(Name, type)` for each.
#define JKILN_JNI_PRIMITIVES(X) \
  X(Boolean, jboolean)          \
  X(Byte, jbyte)                \
  X(Char, jchar)                \
  X(Short, jshort)              \
  X(Int, jint)                  \
  X(Long, jlong)                \
  X(Float, jfloat)              \
  X(Double, jdouble)
