// A thread's JNIEnv, and the functions of JNI that manage references.
#include "runtime/jdk/jni/environment.h"

#include <bit>

#include "runtime/heap/heap.h"

namespace jkiln {
namespace {

// As HotSpot's MaxJNILocalCapacity. It limits only what may be asked for: a frame grows as it needs to.
constexpr jint kMaxLocalCapacity = 65536;
// A smaller frame is not searched for deleted slots.
constexpr size_t kFirstSearchedSize = 64;

const JNINativeInterface_& functionTable() {
  static const JNINativeInterface_ table = [] {
    JNINativeInterface_ functions{};
    addReferenceFunctions(functions);
    addClassFunctions(functions);
    addMemberFunctions(functions);
    addDataFunctions(functions);
    return functions;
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
    LocalReferences& locals = thread.jni->locals;
    if (locals.frameCount() > thread.jni->fixedFrameCount) locals.popFramesTo(locals.frameCount() - 1);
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

bool isSupportedJniVersion(jint version) {
  switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10: return true;
    default: return false;
  }
}

Object** LocalReferences::add(Object* object) {
  if (reusable_.empty()) findDeletedSlots();
  if (reusable_.empty()) return &slots_.emplace_back(object);
  Object** slot = reusable_.back();
  reusable_.pop_back();
  *slot = object;
  return slot;
}

// Searches only when the frame has doubled, and keeps the result only if it will last until that is paid for.
void LocalReferences::findDeletedSlots() {
  const size_t start = frameStarts_.empty() ? 0 : frameStarts_.back();
  const size_t size = slots_.size() - start;
  if (size < kFirstSearchedSize || !std::has_single_bit(size)) return;
  for (size_t index = start; index < slots_.size(); ++index) {
    if (slots_[index] == nullptr) reusable_.push_back(&slots_[index]);
  }
  if (reusable_.size() < size / 2) reusable_.clear();
}

void LocalReferences::pushFrame() {
  frameStarts_.push_back(slots_.size());
  reusable_.clear();
}

void LocalReferences::popFramesTo(size_t count) {
  while (slots_.size() > frameStarts_[count]) {
    slots_.pop_back();
  }
  frameStarts_.resize(count);
  reusable_.clear();
}

void LocalReferences::visit(RootVisitor& visitor) {
  for (Object*& slot : slots_) {
    visitor.visit(slot);
  }
}

JNIEnv* environmentOf(Thread& thread) { return thread.jni; }

void createJniEnvironment(Thread& thread) {
  auto* environment = new JniEnvironment();
  environment->functions = &functionTable();
  environment->thread = &thread;
  thread.jni = environment;
}

void destroyJniEnvironment(Thread& thread) { delete std::exchange(thread.jni, nullptr); }

void visitJniRoots(Thread& thread, RootVisitor& visitor) {
  if (thread.jni == nullptr) return;
  thread.jni->locals.visit(visitor);
  for (Object*& monitor : thread.jni->monitors) {
    visitor.visit(monitor);
  }
}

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

}  // namespace jkiln
