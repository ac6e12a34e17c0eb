// The native methods of Subject.Natives in tests/jni.
#include <jni.h>

namespace {

jint loadCount = 0;
jmethodID ascend = nullptr;

}  // namespace

// JNI dictates these names.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {

// FindClass must use the loader of the class that loads the library.
JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8);
  ascend = env->GetStaticMethodID(env->FindClass("Subject$Natives"), "ascend", "(I)I");
  ++loadCount;
  return JNI_VERSION_1_8;
}

JNIEXPORT jint Java_Subject_00024Natives_loadCount(JNIEnv* /*env*/, jclass /*holder*/) { return loadCount; }

JNIEXPORT jstring Java_Subject_00024Natives_overloaded__I(JNIEnv* env, jclass /*holder*/, jint /*value*/) {
  return env->NewStringUTF("int");
}

JNIEXPORT jstring Java_Subject_00024Natives_overloaded___3Ljava_lang_String_2(JNIEnv* env, jclass /*holder*/,
                                                                              jobjectArray /*values*/) {
  return env->NewStringUTF("strings");
}

JNIEXPORT jint Java_Subject_00024Natives_under_1score_1_000e9(JNIEnv* /*env*/, jclass /*holder*/) {
  return 42;
}

JNIEXPORT jbyte Java_Subject_00024Natives_narrow(JNIEnv* /*env*/, jclass /*holder*/, jint value) {
  return static_cast<jbyte>(value);
}

// More arguments of each kind than any CPU has registers for.
JNIEXPORT jdouble Java_Subject_00024Natives_spill(JNIEnv* env, jclass /*holder*/, jbyte b, jfloat f1,
                                                  jshort s, jdouble d1, jchar c, jfloat f2, jint i,
                                                  jdouble d2, jlong j, jfloat f3, jboolean z, jdouble d3,
                                                  jintArray array, jfloat f4, jdouble d4, jfloat f5,
                                                  jdouble d5) {
  const jlong integers = b + s + c + i + j + z + env->GetArrayLength(array);
  return static_cast<jdouble>(integers) + f1 + f2 + f3 + f4 + f5 + d1 + d2 + d3 + d4 + d5;
}

JNIEXPORT jboolean Java_Subject_00024Natives_holdsOwnLock(JNIEnv* env, jobject self) {
  jclass thread = env->FindClass("java/lang/Thread");
  return env->CallStaticBooleanMethod(
      thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"), self);
}

JNIEXPORT jint Java_Subject_00024Natives_descend(JNIEnv* env, jclass holder, jint depth) {
  return env->CallStaticIntMethod(holder, ascend, depth);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
