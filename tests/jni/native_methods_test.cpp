// Java code that calls native methods: registered ones, and those of a library.
#include <gmock/gmock.h>

#include "tests/jni/embedded_vm.h"

namespace jkiln {
namespace {

using testing::StartsWith;

class NativeMethods : public EmbeddedVm {
 protected:
  void SetUp() override {
    ASSERT_NO_FATAL_FAILURE(EmbeddedVm::SetUp());
    natives = env->FindClass("Subject$Natives");
    env->CallStaticVoidMethod(natives, method("load", "(Ljava/lang/String;)V"),
                              env->NewStringUTF(JKILN_JNI_LIBRARY));
    ASSERT_EQ(takeException(), "none");
  }

  jmethodID method(const char* name, const char* descriptor) const {
    return env->GetStaticMethodID(natives, name, descriptor);
  }

  jclass natives = nullptr;
};

TEST_F(NativeMethods, AreFoundByNameAndGivenTheirArguments) {
  EXPECT_EQ(textOf(env->CallStaticObjectMethod(natives, method("callAll", "()Ljava/lang/String;"))),
            "1 int strings 42 -1 true 65604.0");
}

TEST_F(NativeMethods, PassExceptionsUp) {
  env->CallStaticIntMethod(natives, method("descend", "(I)I"), 20);
  EXPECT_EQ(takeException(), "java.lang.ArithmeticException: at the bottom");
}

TEST_F(NativeMethods, RecursionThroughThemOverflowsTheStack) {
  env->CallStaticIntMethod(natives, method("descend", "(I)I"), -1);
  EXPECT_EQ(takeException(), "java.lang.StackOverflowError");
}

TEST_F(NativeMethods, AMissingOneIsNamed) {
  env->CallStaticVoidMethod(natives, method("absent", "()V"));
  EXPECT_EQ(takeException(), "java.lang.UnsatisfiedLinkError: 'void Subject$Natives.absent()'");
}

jint twice(JNIEnv* /*env*/, jclass /*holder*/, jint value) { return 2 * value; }

TEST_F(NativeMethods, CanBeRegisteredAndUnregistered) {
  JNINativeMethod entry{const_cast<char*>("registered"), const_cast<char*>("(I)I"),
                        reinterpret_cast<void*>(twice)};
  jmethodID registered = env->GetStaticMethodID(subject, entry.name, entry.signature);
  EXPECT_EQ(env->RegisterNatives(subject, &entry, 1), JNI_OK);
  EXPECT_EQ(env->CallStaticIntMethod(subject, registered, 21), 42);
  EXPECT_EQ(env->UnregisterNatives(subject), JNI_OK);
  env->CallStaticIntMethod(subject, registered, 21);
  EXPECT_THAT(takeException(), StartsWith("java.lang.UnsatisfiedLinkError"));

  entry.signature = const_cast<char*>("(J)I");
  EXPECT_EQ(env->RegisterNatives(subject, &entry, 1), JNI_ERR);
  EXPECT_THAT(takeException(), StartsWith("java.lang.NoSuchMethodError"));
}

}  // namespace
}  // namespace jkiln
