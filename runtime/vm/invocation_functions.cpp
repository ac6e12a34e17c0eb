#include "runtime/vm/invocation_functions.h"

#include "runtime/core/concurrency/java_threads.h"
#include "runtime/jvmti/agent_loading.h"
#include "runtime/services/jni/environment.h"
#include "runtime/vm/vm.h"

namespace jkiln {
namespace {

jint getEnv(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  if (jvmti::isJvmtiVersion(version)) return jvmti::newEnvironment(env, version);
  Thread* thread = Thread::current();
  if (thread == nullptr || the<ThreadList>().isStoppedForGood) return JNI_EDETACHED;
  if (!isSupportedJniVersion(version)) return JNI_EVERSION;
  *env = environmentOf(*thread);
  return JNI_OK;
}

template <bool kIsDaemon>
jint attach(JavaVM* /*vm*/, void** env, void* untypedArguments) {
  if (the<ThreadList>().isStoppedForGood) return JNI_ERR;
  Thread* thread = Thread::current();
  if (thread == nullptr) {
    JavaVMAttachArgs arguments{.version = JNI_VERSION_1_2};
    const auto* given = static_cast<const JavaVMAttachArgs*>(untypedArguments);
    if (given != nullptr && isSupportedJniVersion(given->version)) arguments = *given;
    thread = attachJavaThread(arguments.name != nullptr ? arguments.name : "", handleOf(arguments.group),
                              kIsDaemon);
    if (thread == nullptr) return JNI_ERR;
  }
  *env = environmentOf(*thread);
  return JNI_OK;
}

jint detach(JavaVM* /*vm*/) {
  Thread* thread = Thread::current();
  if (thread == nullptr || the<ThreadList>().isStoppedForGood) return JNI_OK;
  if (thread->hasJavaFrames()) return JNI_ERR;
  detachJavaThread(*thread);
  return JNI_OK;
}

jint destroy(JavaVM* vm) {
  JavaVMAttachArgs arguments{.version = JNI_VERSION_1_2, .name = const_cast<char*>("DestroyJavaVM")};
  void* env = nullptr;
  if (attach<false>(vm, &env, &arguments) != JNI_OK || Thread::current()->hasJavaFrames()) return JNI_ERR;
  enterVm(static_cast<JNIEnv*>(env), [](Thread& thread) { the<Vm>().destroy(thread); });
  return JNI_OK;
}

constexpr JNIInvokeInterface_ kFunctions = {
    .DestroyJavaVM = destroy,
    .AttachCurrentThread = attach<false>,
    .DetachCurrentThread = detach,
    .GetEnv = getEnv,
    .AttachCurrentThreadAsDaemon = attach<true>,
};

}  // namespace

const JNIInvokeInterface_& invocationFunctions() { return kFunctions; }

}  // namespace jkiln
