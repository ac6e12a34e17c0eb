// The functions of a JNIEnv.
#include <array>
#include <fstream>
#include <iterator>
#include <span>
#include <thread>

#include <gmock/gmock.h>

#include "tests/jni/embedded_vm.h"

namespace jkiln {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

using Jni = EmbeddedVm;

constexpr const char* kJoin = "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;";
constexpr const char* kExtremes = "true -128 65535 -32768 -1 1099511627776 0.5 -2.25 text";

TEST_F(Jni, TableHasEveryFunction) {
  constexpr size_t kReservedRows = 4;
  const std::span rows(reinterpret_cast<void* const*>(env->functions),
                       sizeof(*env->functions) / sizeof(void*));
  EXPECT_THAT(rows.subspan(kReservedRows), testing::Each(testing::NotNull()));
  EXPECT_EQ(env->GetVersion(), JNI_VERSION_10);
}

TEST_F(Jni, Classes) {
  jclass child = env->FindClass("Subject$Child");
  jclass comparable = env->FindClass("java/lang/Comparable");
  EXPECT_TRUE(env->IsSameObject(env->GetSuperclass(child), subject));
  EXPECT_EQ(env->GetSuperclass(comparable), nullptr);
  EXPECT_TRUE(env->IsAssignableFrom(child, comparable));
  EXPECT_FALSE(env->IsInstanceOf(env->AllocObject(subject), child));
  EXPECT_TRUE(env->IsInstanceOf(nullptr, child));
  EXPECT_EQ(textOf(env->FindClass("[[LSubject;")), "class [[LSubject;");
  EXPECT_EQ(textOf(env->GetModule(comparable)), "module java.base");

  EXPECT_EQ(env->FindClass("java.lang.String"), nullptr);
  EXPECT_THAT(takeException(), StartsWith("java.lang.NoClassDefFoundError"));
  EXPECT_EQ(env->AllocObject(comparable), nullptr);
  EXPECT_THAT(takeException(), StartsWith("java.lang.InstantiationException"));
}

TEST_F(Jni, DefiningAClass) {
  std::ifstream file(JKILN_JNI_CLASSES "/Subject.class", std::ios::binary);
  const std::vector<jbyte> bytes(std::istreambuf_iterator<char>(file), {});
  jclass loaderClass = env->FindClass("java/security/SecureClassLoader");
  jobject loader = env->NewObject(loaderClass, env->GetMethodID(loaderClass, "<init>", "()V"));
  EXPECT_EQ(env->DefineClass("Subject", loader, bytes.data(), 20), nullptr);
  EXPECT_THAT(takeException(), StartsWith("java.lang.ClassFormatError"));
  jclass twin = env->DefineClass(nullptr, loader, bytes.data(), static_cast<jsize>(bytes.size()));
  EXPECT_EQ(textOf(twin), "class Subject");
  EXPECT_FALSE(env->IsSameObject(twin, subject));
}

TEST_F(Jni, FieldsOfEveryType) {
  jobject object = env->AllocObject(subject);
  const auto field = [&](const char* name, const char* type) { return env->GetFieldID(subject, name, type); };
  env->SetBooleanField(object, field("z", "Z"), JNI_TRUE);
  env->SetByteField(object, field("b", "B"), INT8_MIN);
  env->SetCharField(object, field("c", "C"), UINT16_MAX);
  env->SetShortField(object, field("s", "S"), INT16_MIN);
  env->SetIntField(object, field("i", "I"), -1);
  env->SetLongField(object, field("j", "J"), jlong{1} << 40);
  env->SetFloatField(object, field("f", "F"), 0.5F);
  env->SetDoubleField(object, field("d", "D"), -2.25);
  env->SetObjectField(object, field("l", "Ljava/lang/Object;"), env->NewStringUTF("text"));
  collectGarbage();
  EXPECT_EQ(textOf(object), kExtremes);
  EXPECT_EQ(env->GetByteField(object, field("b", "B")), INT8_MIN);
  EXPECT_EQ(env->GetCharField(object, field("c", "C")), UINT16_MAX);
  EXPECT_EQ(env->GetFloatField(object, field("f", "F")), 0.5F);

  jclass child = env->FindClass("Subject$Child");
  EXPECT_EQ(env->GetStaticLongField(child, env->GetStaticFieldID(child, "counter", "J")), jlong{1} << 40);
  jfieldID word = env->GetStaticFieldID(subject, "word", "Ljava/lang/String;");
  env->SetStaticObjectField(subject, word, env->NewStringUTF("other"));
  EXPECT_EQ(textOf(env->GetStaticObjectField(subject, word)), "other");
  EXPECT_EQ(field("counter", "J"), nullptr);
  EXPECT_THAT(takeException(), StartsWith("java.lang.NoSuchFieldError"));
}

TEST_F(Jni, ArgumentsOfEveryType) {
  jmethodID join = env->GetStaticMethodID(subject, "join", kJoin);
  jstring text = env->NewStringUTF("text");
  const std::array<jvalue, 9> values = {{{.z = JNI_TRUE},
                                         {.b = INT8_MIN},
                                         {.c = UINT16_MAX},
                                         {.s = INT16_MIN},
                                         {.i = -1},
                                         {.j = jlong{1} << 40},
                                         {.f = 0.5F},
                                         {.d = -2.25},
                                         {.l = text}}};
  EXPECT_EQ(textOf(env->CallStaticObjectMethodA(subject, join, values.data())), kExtremes);
  EXPECT_EQ(textOf(env->CallStaticObjectMethod(subject, join, JNI_TRUE, INT8_MIN, UINT16_MAX, INT16_MIN, -1,
                                               jlong{1} << 40, 0.5F, -2.25, text)),
            kExtremes);
  EXPECT_EQ(textOf(env->functions->CallStaticObjectMethod(env, subject, join, JNI_TRUE, INT8_MIN, UINT16_MAX,
                                                          INT16_MIN, -1, jlong{1} << 40, 0.5F, -2.25, text)),
            kExtremes);
}

TEST_F(Jni, Dispatch) {
  jclass childClass = env->FindClass("Subject$Child");
  jobject child = env->NewObject(childClass, env->GetMethodID(childClass, "<init>", "()V"));
  jmethodID name = env->GetMethodID(subject, "name", "()Ljava/lang/String;");
  EXPECT_EQ(textOf(env->CallObjectMethod(child, name)), "child");
  EXPECT_EQ(textOf(env->CallNonvirtualObjectMethod(child, subject, name)), "subject");
  jmethodID compare =
      env->GetMethodID(env->FindClass("java/lang/Comparable"), "compareTo", "(Ljava/lang/Object;)I");
  EXPECT_EQ(env->CallIntMethod(child, compare, child), -7);
  EXPECT_EQ(env->GetMethodID(childClass, "<init>", "(ILjava/lang/String;)V"), nullptr);
  EXPECT_THAT(takeException(), StartsWith("java.lang.NoSuchMethodError"));
}

TEST_F(Jni, Reflection) {
  jmethodID constructor = env->GetMethodID(subject, "<init>", "(ILjava/lang/String;)V");
  jobject reflected = env->ToReflectedMethod(subject, constructor, JNI_FALSE);
  EXPECT_EQ(textOf(reflected), "Subject(int,java.lang.String)");
  EXPECT_EQ(env->FromReflectedMethod(reflected), constructor);
  jfieldID field = env->GetFieldID(subject, "i", "I");
  reflected = env->ToReflectedField(subject, field, JNI_FALSE);
  EXPECT_EQ(textOf(reflected), "volatile int Subject.i");
  EXPECT_EQ(env->FromReflectedField(reflected), field);
}

TEST_F(Jni, Exceptions) {
  jmethodID fail = env->GetStaticMethodID(subject, "fail", "(Ljava/lang/String;)V");
  env->CallStaticVoidMethod(subject, fail, env->NewStringUTF("from Java"));
  jthrowable first = env->ExceptionOccurred();
  EXPECT_EQ(takeException(), "java.lang.IllegalStateException: from Java");
  EXPECT_EQ(env->ThrowNew(env->FindClass("java/io/IOException"), "from C"), JNI_OK);
  EXPECT_EQ(takeException(), "java.io.IOException: from C");
  EXPECT_EQ(env->Throw(first), JNI_OK);
  EXPECT_EQ(takeException(), "java.lang.IllegalStateException: from Java");
}

TEST_F(Jni, Strings) {
  const std::array<jchar, 5> units = {'a', 0, 0xe9, 0xd83d, 0xde00};
  jstring string = env->NewString(units.data(), units.size());
  EXPECT_EQ(env->GetStringLength(string), 5);
  EXPECT_EQ(env->GetStringUTFLength(string), 11);
  EXPECT_EQ(textOf(string), "a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80");
  const jchar* critical = env->GetStringCritical(string, nullptr);
  EXPECT_THAT(std::span(critical, units.size()), testing::ElementsAreArray(units));
  env->ReleaseStringCritical(string, critical);

  std::array<jchar, 2> region{};
  env->GetStringRegion(string, 2, 2, region.data());
  EXPECT_THAT(region, ElementsAre(0xe9, 0xd83d));
  std::array<char, 8> narrow{};
  env->GetStringUTFRegion(env->NewStringUTF("caf\xc3\xa9s"), 2, 2, narrow.data());
  EXPECT_STREQ(narrow.data(), "f\xc3\xa9");
  env->GetStringRegion(string, 4, 2, region.data());
  EXPECT_THAT(takeException(), StartsWith("java.lang.StringIndexOutOfBoundsException"));
}

TEST_F(Jni, PrimitiveArrays) {
  jlongArray array = env->NewLongArray(3);
  std::array<jlong, 3> values = {1, 2, 3};
  env->SetLongArrayRegion(array, 1, 2, values.data());
  jlong* elements = env->GetLongArrayElements(array, nullptr);
  elements[0] = 7;
  env->ReleaseLongArrayElements(array, elements, JNI_COMMIT);
  elements[1] = 8;
  env->ReleaseLongArrayElements(array, elements, JNI_ABORT);
  auto* critical = static_cast<jlong*>(env->GetPrimitiveArrayCritical(array, nullptr));
  critical[2] = 9;
  env->ReleasePrimitiveArrayCritical(array, critical, 0);
  env->GetLongArrayRegion(array, 0, 3, values.data());
  EXPECT_THAT(values, ElementsAre(7, 1, 9));

  env->GetLongArrayRegion(array, 2, 2, values.data());
  EXPECT_THAT(takeException(), StartsWith("java.lang.ArrayIndexOutOfBoundsException"));
  EXPECT_EQ(env->NewByteArray(1 << 30), nullptr);
  EXPECT_THAT(takeException(), StartsWith("java.lang.OutOfMemoryError"));
}

TEST_F(Jni, ACriticalRegionHoldsUpNoCollection) {
  jlongArray array = env->NewLongArray(3);
  auto* elements = static_cast<jlong*>(env->GetPrimitiveArrayCritical(array, nullptr));
  std::thread([] {
    JNIEnv* own = nullptr;
    vm->AttachCurrentThread(reinterpret_cast<void**>(&own), nullptr);
    jclass system = own->FindClass("java/lang/System");
    own->CallStaticVoidMethod(system, own->GetStaticMethodID(system, "gc", "()V"));
    for (int count = 0; count < 2000; ++count) {
      own->DeleteLocalRef(own->NewByteArray(100'000));
    }
    EXPECT_FALSE(own->ExceptionCheck());
    vm->DetachCurrentThread();
  }).join();
  elements[2] = 9;
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
  collectGarbage();
  jlong value = 0;
  env->GetLongArrayRegion(array, 2, 1, &value);
  EXPECT_EQ(value, 9);
}

TEST_F(Jni, ObjectArrays) {
  jobjectArray array = env->NewObjectArray(2, env->FindClass("java/lang/String"), env->NewStringUTF("same"));
  EXPECT_EQ(env->GetArrayLength(array), 2);
  EXPECT_EQ(textOf(env->GetObjectArrayElement(array, 1)), "same");
  env->SetObjectArrayElement(array, 0, subject);
  EXPECT_THAT(takeException(), StartsWith("java.lang.ArrayStoreException"));
  EXPECT_EQ(env->GetObjectArrayElement(array, 2), nullptr);
  EXPECT_THAT(takeException(), StartsWith("java.lang.ArrayIndexOutOfBoundsException"));
}

TEST_F(Jni, DirectBuffers) {
  std::array<char, 12> memory{};
  jobject buffer = env->NewDirectByteBuffer(memory.data(), memory.size());
  EXPECT_EQ(env->GetDirectBufferAddress(buffer), memory.data());
  EXPECT_EQ(env->GetDirectBufferCapacity(buffer), 12);
  EXPECT_EQ(env->GetDirectBufferCapacity(subject), -1);
}

TEST_F(Jni, ReferencesFollowTheirObjectsAndWeakOnesClear) {
  env->PushLocalFrame(4);
  jstring local = env->NewStringUTF("kept");
  jobject global = env->NewGlobalRef(local);
  jweak weak = env->NewWeakGlobalRef(local);
  EXPECT_EQ(env->GetObjectRefType(local), JNILocalRefType);
  EXPECT_EQ(env->GetObjectRefType(global), JNIGlobalRefType);
  EXPECT_EQ(env->GetObjectRefType(weak), JNIWeakGlobalRefType);
  jobject survivor = env->PopLocalFrame(env->NewStringUTF("popped"));
  collectGarbage();
  EXPECT_EQ(textOf(survivor), "popped");
  EXPECT_TRUE(env->IsSameObject(weak, global));
  env->DeleteGlobalRef(global);
  collectGarbage();
  EXPECT_EQ(env->NewLocalRef(weak), nullptr);
  env->DeleteWeakGlobalRef(weak);
}

TEST_F(Jni, DeletedLocalReferencesKeepNothing) {
  for (int round = 0; round < 500; ++round) {
    jbyteArray megabyte = env->NewByteArray(1 << 20);
    ASSERT_NE(megabyte, nullptr);
    env->DeleteLocalRef(megabyte);
  }
}

TEST_F(Jni, Monitors) {
  jclass thread = env->FindClass("java/lang/Thread");
  jmethodID holdsLock = env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z");
  jobject lock = env->AllocObject(subject);
  EXPECT_EQ(env->MonitorEnter(lock), JNI_OK);
  collectGarbage();
  EXPECT_TRUE(env->CallStaticBooleanMethod(thread, holdsLock, lock));
  EXPECT_EQ(env->MonitorExit(lock), JNI_OK);
  EXPECT_EQ(env->MonitorExit(lock), JNI_ERR);
  EXPECT_THAT(takeException(), StartsWith("java.lang.IllegalMonitorStateException"));
}

}  // namespace
}  // namespace jkiln
