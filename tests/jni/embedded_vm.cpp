#include "tests/jni/embedded_vm.h"

#include <dlfcn.h>

#include <array>

namespace jkiln {
namespace {

template <typename Function>
Function* entryPoint(const char* name) {
  static void* const library = dlopen(JKILN_LIBJVM, RTLD_NOW);
  EXPECT_NE(library, nullptr) << dlerror();
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

jint createEmbeddedVm(std::vector<JavaVMOption> options, JavaVM** vm, JNIEnv** env) {
  JavaVMInitArgs arguments{
      .version = JNI_VERSION_10, .nOptions = static_cast<jint>(options.size()), .options = options.data()};
  return entryPoint<decltype(JNI_CreateJavaVM)>("JNI_CreateJavaVM")(vm, reinterpret_cast<void**>(env),
                                                                    &arguments);
}

jint getCreatedVms(JavaVM** vms, jsize capacity, jsize* count) {
  return entryPoint<decltype(JNI_GetCreatedJavaVMs)>("JNI_GetCreatedJavaVMs")(vms, capacity, count);
}

JavaVMOption option(const char* text, void* extra) { return {const_cast<char*>(text), extra}; }

// The VM compiles the class itself, so the test needs no other process.
void EmbeddedVm::start() {
  ASSERT_EQ(createEmbeddedVm({option("-Djava.class.path=" JKILN_JNI_CLASSES), option("-Xmx64m")}, &vm, &env),
            JNI_OK);
  const std::array words = {"-encoding",
                            "UTF-8",
                            "-proc:none",
                            "-d",
                            JKILN_JNI_CLASSES,
                            "tests/jni/Subject.java",
                            "tests/jni/Profiled.java"};
  jobjectArray arguments = env->NewObjectArray(words.size(), env->FindClass("java/lang/String"), nullptr);
  for (size_t index = 0; index < words.size(); ++index) {
    env->SetObjectArrayElement(arguments, static_cast<jsize>(index), env->NewStringUTF(words[index]));
  }
  jclass javac = env->FindClass("com/sun/tools/javac/Main");
  jmethodID compile = env->GetStaticMethodID(javac, "compile", "([Ljava/lang/String;)I");
  ASSERT_EQ(env->CallStaticIntMethod(javac, compile, arguments), 0);
}

void EmbeddedVm::SetUp() {
  if (vm == nullptr) ASSERT_NO_FATAL_FAILURE(start());
  ASSERT_EQ(env->PushLocalFrame(16), JNI_OK);
  subject = env->FindClass("Subject");
  ASSERT_EQ(takeException(), "none");
}

void EmbeddedVm::TearDown() {
  if (env == nullptr) return;
  EXPECT_EQ(takeException(), "none");
  env->PopLocalFrame(nullptr);
}

std::string EmbeddedVm::textOf(jobject object, JNIEnv* env) {
  if (object == nullptr) return "null";
  jmethodID toString =
      env->GetMethodID(env->FindClass("java/lang/Object"), "toString", "()Ljava/lang/String;");
  auto* string = static_cast<jstring>(env->CallObjectMethod(object, toString));
  const char* letters = env->GetStringUTFChars(string, nullptr);
  std::string text = letters;
  env->ReleaseStringUTFChars(string, letters);
  return text;
}

std::string EmbeddedVm::takeException() {
  if (env->ExceptionCheck() == JNI_FALSE) return "none";
  jthrowable exception = env->ExceptionOccurred();
  env->ExceptionClear();
  return textOf(exception);
}

void EmbeddedVm::collectGarbage() {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
}

}  // namespace jkiln
