// The invocation interface: making and ending a VM, and attaching threads to it.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

#include "tests/jni/embedded_vm.h"

namespace jkiln {
namespace {

using Invocation = EmbeddedVm;

TEST_F(Invocation, AProcessHasOneVmAndItIsOurs) {
  JavaVM* found = nullptr;
  jsize count = 0;
  EXPECT_EQ(getCreatedVms(&found, 1, &count), JNI_OK);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(found, vm);
  JNIEnv* second = nullptr;
  EXPECT_EQ(createEmbeddedVm({}, &found, &second), JNI_EEXIST);

  jclass system = env->FindClass("java/lang/System");
  jmethodID property =
      env->GetStaticMethodID(system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
  EXPECT_EQ(textOf(env->CallStaticObjectMethod(system, property, env->NewStringUTF("java.vm.vendor"))),
            "jkiln");
}

TEST_F(Invocation, AThreadAttachesAndItsMonitorsAreReleasedWhenItDetaches) {
  jobject lock = env->NewGlobalRef(subject);
  std::thread([&] {
    void* untyped = nullptr;
    EXPECT_EQ(vm->GetEnv(&untyped, JNI_VERSION_1_6), JNI_EDETACHED);
    JavaVMAttachArgs arguments{.version = JNI_VERSION_1_6, .name = const_cast<char*>("guest")};
    ASSERT_EQ(vm->AttachCurrentThreadAsDaemon(&untyped, &arguments), JNI_OK);
    auto* guest = static_cast<JNIEnv*>(untyped);
    jclass holder = guest->FindClass("Subject");
    jmethodID describe = guest->GetStaticMethodID(holder, "describeThread", "()Ljava/lang/String;");
    EXPECT_EQ(textOf(guest->CallStaticObjectMethod(holder, describe), guest), "guest true");
    guest->MonitorEnter(lock);
    EXPECT_EQ(vm->DetachCurrentThread(), JNI_OK);
  }).join();
  EXPECT_EQ(env->MonitorEnter(lock), JNI_OK);
  EXPECT_EQ(env->MonitorExit(lock), JNI_OK);
  env->DeleteGlobalRef(lock);
}

// These need a process of their own. GoogleTest runs them first, so the one that it forks has no VM yet.
void createAfterARefusalAndDestroy() {
  JavaVM* vm = nullptr;
  JNIEnv* env = nullptr;
  const jint badOption = createEmbeddedVm({option("-Xodd")}, &vm, &env);
  const jint badPolicy = createEmbeddedVm({option("-XX:Policy=odd")}, &vm, &env);
  const jint created = createEmbeddedVm({}, &vm, &env);
  const jint destroyed = vm->DestroyJavaVM();
  jsize count = -1;
  getCreatedVms(&vm, 1, &count);
  std::fprintf(stderr, "%d %d %d %d %d", badOption, badPolicy, created, destroyed, count);
  std::exit(5);
}

TEST(InvocationDeathTest, TheProgramGoesOnAfterBadOptionsAndAfterItsVmEnds) {
  EXPECT_EXIT(createAfterARefusalAndDestroy(), testing::ExitedWithCode(5), "-6 -6 0 0 0$");
}

void exitHook(jint status) { _exit(status + 1); }

void exitFromJava(std::vector<JavaVMOption> options) {
  JavaVM* vm = nullptr;
  JNIEnv* env = nullptr;
  std::atexit([] { std::fputs("the handler ran", stderr); });
  createEmbeddedVm(std::move(options), &vm, &env);
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "exit", "(I)V"), 41);
}

TEST(InvocationDeathTest, SystemExitCallsTheHook) {
  EXPECT_EXIT(exitFromJava({option("exit", reinterpret_cast<void*>(exitHook))}), testing::ExitedWithCode(42),
              "");
}

TEST(InvocationDeathTest, SystemExitRunsTheExitHandlersOfNativeCode) {
  EXPECT_EXIT(exitFromJava({}), testing::ExitedWithCode(41), "the handler ran");
}

void abortHook() { _exit(9); }

void failFatally() {
  JavaVM* vm = nullptr;
  JNIEnv* env = nullptr;
  createEmbeddedVm({option("abort", reinterpret_cast<void*>(abortHook))}, &vm, &env);
  env->FatalError("no way on");
}

TEST(InvocationDeathTest, FatalErrorCallsTheHook) {
  EXPECT_EXIT(failFatally(), testing::ExitedWithCode(9), "no way on");
}

}  // namespace
}  // namespace jkiln
