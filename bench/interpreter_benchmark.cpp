// Dispatch and calls in the interpreter, timed on methods of the class library in an embedded VM.

#include <dlfcn.h>
#include <jni.h>

#include <string>

#include <benchmark/benchmark.h>

#include "runtime/base/check.h"

namespace jkiln {
namespace {

constexpr jint kElements = 10'000;

JNIEnv* createInterpretingVm() {
  void* library = dlopen(JKILN_LIBJVM, RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) fatal("{}", dlerror());
  const auto create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  std::string mode = "-Xint";
  JavaVMOption option{.optionString = mode.data()};
  JavaVMInitArgs arguments{.version = JNI_VERSION_10, .nOptions = 1, .options = &option};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  JKILN_CHECK(create(&vm, &env, &arguments) == JNI_OK);
  return static_cast<JNIEnv*>(env);
}

JNIEnv& jni() {
  static JNIEnv* const env = createInterpretingVm();
  return *env;
}

// Reports array elements a second.
void measureHashCode(benchmark::State& state, const char* descriptor, jobject array) {
  jclass arrays = jni().FindClass("java/util/Arrays");
  jmethodID hashCode = jni().GetStaticMethodID(arrays, "hashCode", descriptor);
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(jni().CallStaticIntMethod(arrays, hashCode, array));
  }
  state.SetItemsProcessed(state.iterations() * kElements);
}

// An element takes some fifteen instructions, and no call.
void interpretLoop(benchmark::State& state) { measureHashCode(state, "([I)I", jni().NewIntArray(kElements)); }
BENCHMARK(interpretLoop);

// The same loop, with a virtual call of String.hashCode for each element.
void interpretVirtualCalls(benchmark::State& state) {
  jobject strings =
      jni().NewObjectArray(kElements, jni().FindClass("java/lang/Object"), jni().NewStringUTF("a"));
  measureHashCode(state, "([Ljava/lang/Object;)I", strings);
}
BENCHMARK(interpretVirtualCalls);

// And with a call of the native Object.hashCode.
void interpretNativeCalls(benchmark::State& state) {
  jclass object = jni().FindClass("java/lang/Object");
  measureHashCode(state, "([Ljava/lang/Object;)I",
                  jni().NewObjectArray(kElements, object, jni().AllocObject(object)));
}
BENCHMARK(interpretNativeCalls);

void callJavaFromJni(benchmark::State& state) {
  jclass math = jni().FindClass("java/lang/Math");
  jmethodID max = jni().GetStaticMethodID(math, "max", "(II)I");
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(jni().CallStaticIntMethod(math, max, 1, 2));
  }
}
BENCHMARK(callJavaFromJni);

}  // namespace
}  // namespace jkiln
