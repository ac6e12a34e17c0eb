#include "runtime/services/jni/checked_functions.h"

#include <array>
#include <cstdarg>

#include "runtime/services/jni/environment.h"
#include "runtime/services/jni/jni_checks.h"

namespace jkiln {

namespace {

using classfile::Type;
using Kind = JniArgument::Kind;
using Role = JniFunction::Role;
using Table = JNINativeInterface_;

// C++ tells JNI's kinds of reference apart, so the types of a function say what its arguments must be.
template <typename T>
JniArgument describe(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return {Kind::Other, value};
  } else {
    return {};
  }
}
JniArgument describe(jobject value) { return {Kind::Object, value}; }
JniArgument describe(jclass value) { return {Kind::Class, value}; }
JniArgument describe(jstring value) { return {Kind::String, value}; }
JniArgument describe(jthrowable value) { return {Kind::Throwable, value}; }
JniArgument describe(jarray value) { return {Kind::Array, value}; }
JniArgument describe(jobjectArray value) { return {Kind::TypedArray, value, Type::Reference}; }
JniArgument describe(jmethodID value) { return {Kind::Method, value}; }
JniArgument describe(jfieldID value) { return {Kind::Field, value}; }
#define JKILN_DESCRIBE_ARRAY(Name, type) \
  JniArgument describe(type##Array value) { return {Kind::TypedArray, value, Type::Name}; }
JKILN_JNI_PRIMITIVES(JKILN_DESCRIBE_ARRAY)

class CheckedCall {
 public:
  CheckedCall(JNIEnv* env, const JniFunction& function, std::initializer_list<JniArgument> arguments)
      : env_(env), function_(function) {
    checkBeforeCall(env, function, arguments);
  }
  CheckedCall(const CheckedCall&) = delete;
  CheckedCall& operator=(const CheckedCall&) = delete;
  ~CheckedCall() { checkAfterCall(env_, function_); }

 private:
  JNIEnv* const env_;
  const JniFunction& function_;
};

template <auto kRow>
struct Checked;

template <typename Result, typename... Args, Result (*Table::*kRow)(JNIEnv*, Args...)>
struct Checked<kRow> {
  // NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): the table belongs to the process.
  static inline constinit Result (*original)(JNIEnv*, Args...) = nullptr;
  static inline constinit JniFunction function{};
  // NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

  static Result call(JNIEnv* env, Args... arguments) {
    const CheckedCall checked(env, function, {describe(arguments)...});
    return original(env, arguments...);
  }

  static void install(Table& table, JniFunction description) {
    function = description;
    original = std::exchange(table.*kRow, call);
  }
};

// The form with a variable number of arguments goes through the one that takes a va_list.
template <auto kListRow, typename Result, typename... Targets>
struct Variadic {
  static Result call(JNIEnv* env, Targets... targets, jmethodID id, ...) {
    struct List {
      va_list list;
      ~List() { va_end(list); }
    } arguments;
    va_start(arguments.list, id);
    return (env->functions->*kListRow)(env, targets..., id, arguments.list);
  }
};

#define JKILN_CHECK_AS(name, ...) Checked<&Table::name>::install(table, {#name, __VA_ARGS__});
#define JKILN_CHECK_PLAIN(name) JKILN_CHECK_AS(name, Role::Plain)

void checkMemberFunctions(Table& table) {
#define JKILN_CHECK_FORMS(name, role, javaType, ...) \
  JKILN_CHECK_AS(name##V, role, javaType)            \
  JKILN_CHECK_AS(name##A, role, javaType)            \
  table.name = Variadic<&Table::name##V, __VA_ARGS__>::call;
#define JKILN_CHECK_CALLS(Name, type, javaType)                                                 \
  JKILN_CHECK_FORMS(Call##Name##Method, Role::Calls, javaType, type, jobject)                   \
  JKILN_CHECK_FORMS(CallNonvirtual##Name##Method, Role::Calls, javaType, type, jobject, jclass) \
  JKILN_CHECK_FORMS(CallStatic##Name##Method, Role::CallsStatic, javaType, type, jclass)
#define JKILN_CHECK_FIELDS(Name, javaType)                                    \
  JKILN_CHECK_AS(Get##Name##Field, Role::AccessesField, javaType)             \
  JKILN_CHECK_AS(Set##Name##Field, Role::AccessesField, javaType)             \
  JKILN_CHECK_AS(GetStatic##Name##Field, Role::AccessesStaticField, javaType) \
  JKILN_CHECK_AS(SetStatic##Name##Field, Role::AccessesStaticField, javaType)
#define JKILN_CHECK_MEMBERS(Name, type) \
  JKILN_CHECK_CALLS(Name, type, Type::Name) JKILN_CHECK_FIELDS(Name, Type::Name)

  JKILN_CHECK_FORMS(NewObject, Role::Constructs, Type::Reference, jobject, jclass)
  JKILN_CHECK_CALLS(Void, void, Type::Void)
  JKILN_CHECK_CALLS(Object, jobject, Type::Reference)
  JKILN_CHECK_FIELDS(Object, Type::Reference)
  JKILN_JNI_PRIMITIVES(JKILN_CHECK_MEMBERS)
}

void checkArrayFunctions(Table& table){
#define JKILN_CHECK_ARRAYS(Name, type)        \
  JKILN_CHECK_PLAIN(New##Name##Array)         \
  JKILN_CHECK_PLAIN(Get##Name##ArrayRegion)   \
  JKILN_CHECK_PLAIN(Set##Name##ArrayRegion)   \
  JKILN_CHECK_PLAIN(Get##Name##ArrayElements) \
  JKILN_CHECK_AS(Release##Name##ArrayElements, Role::ReleasesElements)
    JKILN_JNI_PRIMITIVES(JKILN_CHECK_ARRAYS)}

// clang-format off
#define JKILN_PLAIN_FUNCTIONS(X) \
  X(DefineClass) X(FindClass) X(FromReflectedMethod) X(FromReflectedField) X(ToReflectedMethod) \
  X(ToReflectedField) X(GetSuperclass) X(IsAssignableFrom) X(Throw) X(ThrowNew) X(NewGlobalRef) X(NewLocalRef) \
  X(NewWeakGlobalRef) X(EnsureLocalCapacity) X(AllocObject) X(GetObjectClass) X(IsInstanceOf) X(GetMethodID) \
  X(GetStaticMethodID) X(GetFieldID) X(GetStaticFieldID) X(NewString) X(NewStringUTF) X(GetStringLength) \
  X(GetStringUTFLength) X(GetStringChars) X(GetStringUTFChars) X(GetStringRegion) X(GetStringUTFRegion) \
  X(GetArrayLength) X(NewObjectArray) X(GetObjectArrayElement) X(SetObjectArrayElement) X(RegisterNatives) \
  X(UnregisterNatives) X(MonitorEnter) X(NewDirectByteBuffer) X(GetDirectBufferAddress) \
  X(GetDirectBufferCapacity) X(GetModule)
// clang-format on

}  // namespace

void checkJniCalls() {
  Table& table = *reinterpret_cast<Table*>(jniFunctionTable().data());
  checkMemberFunctions(table);
  checkArrayFunctions(table);
  JKILN_PLAIN_FUNCTIONS(JKILN_CHECK_PLAIN)
  JKILN_CHECK_AS(ExceptionOccurred, Role::LooksForException)
  JKILN_CHECK_AS(ExceptionCheck, Role::LooksForException)
  JKILN_CHECK_AS(ExceptionClear, Role::LooksForException)
  JKILN_CHECK_AS(ExceptionDescribe, Role::LooksForException)
  JKILN_CHECK_AS(IsSameObject, Role::MayFollowException)
  JKILN_CHECK_AS(MonitorExit, Role::MayFollowException)
  JKILN_CHECK_AS(PushLocalFrame, Role::MayFollowException)
  JKILN_CHECK_AS(PopLocalFrame, Role::MayFollowException)
  JKILN_CHECK_AS(ReleaseStringChars, Role::MayFollowException)
  JKILN_CHECK_AS(ReleaseStringUTFChars, Role::MayFollowException)
  JKILN_CHECK_AS(GetPrimitiveArrayCritical, Role::EntersCritical)
  JKILN_CHECK_AS(GetStringCritical, Role::EntersCritical)
  JKILN_CHECK_AS(ReleasePrimitiveArrayCritical, Role::LeavesCritical)
  JKILN_CHECK_AS(ReleaseStringCritical, Role::LeavesCritical)
  JKILN_CHECK_AS(DeleteLocalRef, Role::DeletesLocal)
  JKILN_CHECK_AS(DeleteGlobalRef, Role::DeletesGlobal)
  JKILN_CHECK_AS(DeleteWeakGlobalRef, Role::DeletesWeak)
}

}  // namespace jkiln
