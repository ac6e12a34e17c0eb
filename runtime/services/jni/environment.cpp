// A thread's JNIEnv, and the functions of JNI that manage references.
#include "runtime/services/jni/environment.h"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/heap/global.h"
#include "runtime/library/release.h"
#include "runtime/library/string_object.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/services/jni/jni_state.h"

namespace jkiln {
namespace {

// As HotSpot's MaxJNILocalCapacity. It limits only what may be asked for: a frame grows as it needs to.
constexpr jint kMaxLocalCapacity = 65536;
// A smaller frame is not searched for deleted slots.
constexpr size_t kFirstSearchedSize = 64;

// Those that the jni.h of JDK 17 lacks.
constexpr jint kJniVersion19 = 0x00130000;
constexpr jint kJniVersion20 = 0x00140000;
constexpr jint kJniVersion21 = 0x00150000;
constexpr jint kJniVersion24 = 0x00180000;

jboolean isVirtualThread(JNIEnv* env, jobject object) {
  return enterVm(env, [&](Thread& /*thread*/) { return VirtualThreadObject::isOne(handleOf(object).get()); });
}

jlong getStringUtfLengthAsLong(JNIEnv* env, jstring string) {
  return enterVm(env, [&](Thread& /*thread*/) { return std::ssize(toModifiedUtf8(handleOf(string).get())); });
}

// The newest release's table, whichever release's jni.h the VM is built with.
union FunctionTable {
  static constexpr size_t kIsVirtualThread = 234;
  static constexpr size_t kGetStringUtfLengthAsLong = 235;

  std::array<void*, kGetStringUtfLengthAsLong + 1> rows;
  JNINativeInterface_ functions;
};

FunctionTable& functionTable() {
  static FunctionTable table = [] {
    FunctionTable made{};
    addReferenceFunctions(made.functions);
    addClassFunctions(made.functions);
    addMemberFunctions(made.functions);
    addDataFunctions(made.functions);
    made.rows[FunctionTable::kIsVirtualThread] = reinterpret_cast<void*>(isVirtualThread);
    made.rows[FunctionTable::kGetStringUtfLengthAsLong] = reinterpret_cast<void*>(getStringUtfLengthAsLong);
    return made;
  }();
  return table;
}

template <Strength kStrength>
jobject newGlobalRef(JNIEnv* env, jobject object) {
  return enterVm(env, [&](Thread& /*thread*/) {
    const Ref value = handleOf(object).get();
    return value ? reinterpret_cast<jobject>(newGlobalSlot(value, kStrength)) : nullptr;
  });
}

void deleteGlobalRef(JNIEnv* /*env*/, jobject reference) {
  if (reference != nullptr) releaseGlobalSlot(reinterpret_cast<Object**>(reference));
}

jobject copyToLocalRef(JNIEnv* env, jobject object) {
  return enterVm(env, [&](Thread& thread) { return newLocalRef(thread, handleOf(object).get()); });
}

void deleteLocalRef(JNIEnv* env, jobject reference) {
  if (reference == nullptr) return;
  enterVm(env, [&](Thread& /*thread*/) { *reinterpret_cast<Object**>(reference) = nullptr; });
}

jint ensureLocalCapacity(JNIEnv* /*env*/, jint capacity) {
  return capacity >= 0 && capacity <= kMaxLocalCapacity ? JNI_OK : JNI_ERR;
}

jint pushLocalFrame(JNIEnv* env, jint capacity) {
  if (ensureLocalCapacity(env, capacity) != JNI_OK) return JNI_ERR;
  enterVm(env, [](Thread& thread) { thread.jni->locals.pushFrame(); });
  return JNI_OK;
}

jobject popLocalFrame(JNIEnv* env, jobject result) {
  return enterVm(env, [&](Thread& thread) {
    const Ref kept = handleOf(result).get();
    thread.jni->locals.popFrame();
    return newLocalRef(thread, kept);
  });
}

jboolean isSameObject(JNIEnv* env, jobject first, jobject second) {
  return enterVm(env, [&](Thread& /*thread*/) { return handleOf(first).get() == handleOf(second).get(); });
}

jobjectRefType getObjectRefType(JNIEnv* /*env*/, jobject reference) {
  if (reference == nullptr) return JNIInvalidRefType;
  const std::optional<Strength> strength = strengthOfGlobalSlot(handleOf(reference).slot());
  if (!strength) return JNILocalRefType;
  return strength == Strength::Strong ? JNIGlobalRefType : JNIWeakGlobalRefType;
}

}  // namespace

bool isKnownJniVersion(jint version) {
  switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10:
    case kJniVersion19:
    case kJniVersion20:
    case kJniVersion21:
    case kJniVersion24: return true;
    default: return false;
  }
}

bool isSupportedJniVersion(jint version) {
  return isKnownJniVersion(version) && version <= jdkRelease().jniVersion;
}

Object** LocalReferences::add(Object* object) {
  if (newestFrameDepth_ != callDepth_) openFrame(false);
  if (reusable_.empty()) findDeletedSlots();
  if (reusable_.empty()) return &slots_.emplace_back(object);
  Object** slot = reusable_.back();
  reusable_.pop_back();
  *slot = object;
  return slot;
}

// Searches only when the frame has doubled, and keeps the result only if it will last until that is paid for.
void LocalReferences::findDeletedSlots() {
  const size_t start = frames_.empty() ? 0 : frames_.back().start;
  const size_t size = slots_.size() - start;
  if (size < kFirstSearchedSize || !std::has_single_bit(size)) return;
  for (size_t index = start; index < slots_.size(); ++index) {
    if (slots_[index] == nullptr) reusable_.push_back(&slots_[index]);
  }
  if (reusable_.size() < size / 2) reusable_.clear();
}

void LocalReferences::openFrame(bool isPushed) {
  frames_.push_back({.start = slots_.size(), .callDepth = callDepth_, .wasPushed = isPushed});
  newestFrameDepth_ = callDepth_;
  reusable_.clear();
}

void LocalReferences::dropFrame() {
  for (size_t count = slots_.size() - frames_.back().start; count > 0; --count) {
    slots_.pop_back();
  }
  frames_.pop_back();
  newestFrameDepth_ = frames_.empty() ? 0 : frames_.back().callDepth;
  reusable_.clear();
}

void LocalReferences::popFrame() {
  if (!frames_.empty() && frames_.back().wasPushed && newestFrameDepth_ == callDepth_) dropFrame();
}

void LocalReferences::dropFramesOfCall() {
  while (newestFrameDepth_ == callDepth_) {
    dropFrame();
  }
}

bool LocalReferences::holds(Object* const* slot) const {
  return std::any_of(slots_.rbegin(), slots_.rend(), [&](Object* const& each) { return &each == slot; });
}

const char*& LocalReferences::uncheckedFunction() {
  if (frames_.empty() || newestFrameDepth_ != callDepth_) openFrame(false);
  auto first = frames_.end() - 1;
  while (first != frames_.begin() && first[-1].callDepth == callDepth_) {
    --first;
  }
  return first->uncheckedFunction;
}

void LocalReferences::visit(RootVisitor& visitor) {
  for (Object*& slot : slots_) {
    visitor.visit(slot);
  }
}

JNIEnv* environmentOf(Thread& thread) { return thread.jni; }

Jni::Jni(ThreadList& threads, RootSet& roots, const JNIInvokeInterface_& invocationFunctions,
         EmbedderHooks embedderHooks)
    : javaVm{.functions = &invocationFunctions}, hooks(embedderHooks) {
  threads.addObserver(*this);
  roots.add(RootKind::Strong, *this);
}

void Jni::threadCreated(Thread& thread) {
  auto* environment = new JniEnvironment();
  environment->functions = &functionTable().functions;
  environment->thread = &thread;
  thread.jni = environment;
}

void Jni::threadDestroyed(Thread& thread) { delete std::exchange(thread.jni, nullptr); }

void Jni::visitThread(Thread& thread, RootVisitor& visitor) { thread.jni->locals.visit(visitor); }

jobject newLocalRef(Thread& thread, Ref object) {
  return object ? reinterpret_cast<jobject>(thread.jni->locals.add(object.get())) : nullptr;
}

void addReferenceFunctions(JNINativeInterface_& table) {
  table.NewGlobalRef = newGlobalRef<Strength::Strong>;
  table.NewWeakGlobalRef = newGlobalRef<Strength::Weak>;
  table.DeleteGlobalRef = deleteGlobalRef;
  table.DeleteWeakGlobalRef = deleteGlobalRef;
  table.NewLocalRef = copyToLocalRef;
  table.DeleteLocalRef = deleteLocalRef;
  table.EnsureLocalCapacity = ensureLocalCapacity;
  table.PushLocalFrame = pushLocalFrame;
  table.PopLocalFrame = popLocalFrame;
  table.IsSameObject = isSameObject;
  table.GetObjectRefType = getObjectRefType;
}

std::span<void*> jniFunctionTable() { return functionTable().rows; }

}  // namespace jkiln
