// The functions of JNI that find, call, read and write members. An ID is the address of the Method or Field.
#include <array>
#include <cstdarg>

#include "runtime/base/float_mode.h"
#include "runtime/code/invalidation.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/linking/lookup.h"
#include "runtime/heap/typed_access.h"
#include "runtime/services/jni/environment.h"
#include "runtime/services/natives/reflection.h"

namespace jkiln {
namespace {

using classfile::Type;

// A value as foreign code has it. A reference in a Slot stands for a jobject here, never for an object.
template <typename T>
T fromSlot(Slot value) {
  if constexpr (std::is_void_v<T>) {
    return;
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(value.bits);
  } else if constexpr (std::is_same_v<T, jfloat>) {
    return value.asFloat();
  } else if constexpr (std::is_same_v<T, jdouble>) {
    return value.asDouble();
  } else {
    return static_cast<T>(value.bits);
  }
}

Slot exported(Thread& thread, Type type, Slot value) {
  if (type != Type::Reference) return value;
  return reinterpret_cast<uintptr_t>(newLocalRef(thread, value.asRef()));
}

Throws<Class*> initializedClass(Thread& thread, jclass mirror) {
  Class* klass = classOf(mirror);
  if (klass == nullptr) return throwNullPointer(thread);
  if (klass->file != nullptr) TRY(initialize(thread, klass));
  return klass;
}

template <bool kIsStatic>
jmethodID getMethodId(JNIEnv* env, jclass mirror, const char* nameOrNull, const char* descriptor) {
  return enterJni(env, [&](Thread& thread) -> Throws<jmethodID> {
    const Class* klass = TRY(initializedClass(thread, mirror));
    const std::string_view name = nameOrNull != nullptr ? nameOrNull : "<init>";
    Method* method = lookUpMethod(klass, name, descriptor);
    if (method != nullptr && method->isStatic() == kIsStatic) return idOf(method);
    return throwNew(thread, "java/lang/NoSuchMethodError", name);
  });
}

template <bool kIsStatic>
jfieldID getFieldId(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return enterJni(env, [&](Thread& thread) -> Throws<jfieldID> {
    // A field of the other kind does not hide one that is further up.
    for (const Class* klass = TRY(initializedClass(thread, mirror)); klass != nullptr; klass = klass->super) {
      Field* field = lookUpField(klass, name, descriptor);
      if (field != nullptr && field->isStatic() == kIsStatic) return idOf(field);
    }
    return throwNew(thread, "java/lang/NoSuchFieldError", name);
  });
}

// The arguments of a call, in either of the forms that JNI takes.
class Arguments {
 public:
  explicit Arguments(const jvalue* values) : values_(values) {}
  explicit Arguments(va_list list) : isList_(true) { va_copy(list_, list); }
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() {
    if (isList_) va_end(list_);
  }

  Slot take(Type type) {
    const jvalue value = isList_ ? takeFromList(type) : *values_++;
    switch (type) {
      case Type::Boolean: return value.z != 0;
      case Type::Byte: return value.b;
      case Type::Char: return value.c;
      case Type::Short: return value.s;
      case Type::Int: return value.i;
      case Type::Float: return value.f;
      case Type::Long: return value.j;
      case Type::Double: return value.d;
      default: return handleOf(value.l);
    }
  }

 private:
  // A narrow integer comes as an int, whose low bytes the union then offers; a float comes as a double.
  jvalue takeFromList(Type type) {
    switch (type) {
      case Type::Float: return {.f = static_cast<jfloat>(va_arg(list_, jdouble))};
      case Type::Double: return {.d = va_arg(list_, jdouble)};
      case Type::Long: return {.j = va_arg(list_, jlong)};
      case Type::Reference: return {.l = va_arg(list_, jobject)};
      default: return {.i = va_arg(list_, jint)};
    }
  }

  const jvalue* values_ = nullptr;
  va_list list_;
  bool isList_ = false;
};

enum class Call : uint8_t {
  Virtual,
  Nonvirtual,
  Static,
  New,  // The target is the class to instantiate.
};

Throws<Slot> invokeInVm(Thread& thread, Call call, Handle target, Method* method, Arguments& arguments) {
  if (call != Call::Static && !target) return throwNullPointer(thread);
  if (call == Call::Static) TRY(initialize(thread, method->holder));
  const Local receiver(
      thread, call == Call::New ? TRY(instantiate(thread, classOfMirror(target.get()))) : target.get());

  std::array<Slot, classfile::kMaxArgumentSlots + 1> slots;
  size_t count = 0;
  if (!method->isStatic()) slots[count++] = receiver;
  for (const std::string_view parameter : classfile::Parameters(method->descriptor())) {
    slots[count++] = arguments.take(classfile::typeOf(parameter));
  }
  const bool selects =
      call == Call::Virtual && !method->isStatic() && !method->isPrivate() && !method->info->isConstructor();
  const Slot result = TRY((selects ? callVirtual : callMethod)(thread, method, {slots.data(), count}));
  return call == Call::New ? exported(thread, Type::Reference, receiver)
                           : exported(thread, method->returnType, result);
}

Slot invoke(JNIEnv* env, Call call, jobject target, jmethodID id, Arguments&& arguments) {
  const JavaFloatMode floatMode;
  return enterJni(env, [&](Thread& thread) {
    return invokeInVm(thread, call, handleOf(target), methodOf(id), arguments);
  });
}

// The three forms of one call. Only the nonvirtual ones have an `Extra` argument: a class that the ID
// implies.
template <typename Result, Call kCall, typename Target, typename... Extra>
struct CallForms {
  static Result withArray(JNIEnv* env, Target target, Extra... /*extra*/, jmethodID id,
                          const jvalue* values) {
    return fromSlot<Result>(invoke(env, kCall, target, id, Arguments(values)));
  }

  static Result withList(JNIEnv* env, Target target, Extra... /*extra*/, jmethodID id, va_list list) {
    return fromSlot<Result>(invoke(env, kCall, target, id, Arguments(list)));
  }

  static Result variadic(JNIEnv* env, Target target, Extra... /*extra*/, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const Slot result = invoke(env, kCall, target, id, Arguments(list));
    va_end(list);
    return fromSlot<Result>(result);
  }
};

std::memory_order orderOf(const Field* field) {
  return field->isVolatile() ? std::memory_order_seq_cst : std::memory_order_relaxed;
}

Ref baseOf(jobject target, const Field* field) {
  return field->isStatic() ? field->holder->mirror : handleOf(target).get();
}

Slot readField(JNIEnv* env, jobject target, const Field* field) {
  return enterVm(env, [&](Thread& thread) {
    return exported(thread, field->type,
                    loadValue(baseOf(target, field), field->offset, field->type, orderOf(field)));
  });
}

void writeField(JNIEnv* env, jobject target, const Field* field, Slot value) {
  enterVm(env, [&](Thread& thread) {
    exposeField(thread, *field);
    if (field->type == Type::Reference) value = handleOf(fromSlot<jobject>(value));
    storeValue(baseOf(target, field), field->offset, field->type, value, orderOf(field));
  });
}

template <typename T, typename Target>
T getField(JNIEnv* env, Target target, jfieldID id) {
  return fromSlot<T>(readField(env, target, fieldOf(id)));
}

template <typename T, typename Target>
void setField(JNIEnv* env, Target target, jfieldID id, T value) {
  if constexpr (std::is_pointer_v<T>) {
    writeField(env, target, fieldOf(id), reinterpret_cast<uintptr_t>(value));
  } else {
    writeField(env, target, fieldOf(id), value);
  }
}

jmethodID fromReflectedMethod(JNIEnv* env, jobject executable) {
  return enterJni(env, [&](Thread& thread) -> Throws<jmethodID> {
    Method* method = methodOfReflected(handleOf(executable).get());
    TRY(initialize(thread, method->holder));
    return idOf(method);
  });
}

jfieldID fromReflectedField(JNIEnv* env, jobject reflected) {
  return enterJni(env, [&](Thread& thread) -> Throws<jfieldID> {
    Field* field = fieldOfReflected(handleOf(reflected).get());
    TRY(initialize(thread, field->holder));
    return idOf(field);
  });
}

jobject toReflectedMethod(JNIEnv* env, jclass /*holder*/, jmethodID id, jboolean /*isStatic*/) {
  return enterJniForObject(env, [&](Thread& thread) { return newReflectedMethod(thread, methodOf(id)); });
}

jobject toReflectedField(JNIEnv* env, jclass /*holder*/, jfieldID id, jboolean /*isStatic*/) {
  return enterJniForObject(env, [&](Thread& thread) { return newReflectedField(thread, fieldOf(id)); });
}

}  // namespace

void addMemberFunctions(JNINativeInterface_& table) {
  table.GetMethodID = getMethodId<false>;
  table.GetStaticMethodID = getMethodId<true>;
  table.GetFieldID = getFieldId<false>;
  table.GetStaticFieldID = getFieldId<true>;
  table.FromReflectedMethod = fromReflectedMethod;
  table.FromReflectedField = fromReflectedField;
  table.ToReflectedMethod = toReflectedMethod;
  table.ToReflectedField = toReflectedField;

#define JKILN_ADD_FORMS(function, ...)                  \
  table.function = CallForms<__VA_ARGS__>::variadic;    \
  table.function##V = CallForms<__VA_ARGS__>::withList; \
  table.function##A = CallForms<__VA_ARGS__>::withArray;
#define JKILN_ADD_CALLS(Name, type)                                                      \
  JKILN_ADD_FORMS(Call##Name##Method, type, Call::Virtual, jobject)                      \
  JKILN_ADD_FORMS(CallNonvirtual##Name##Method, type, Call::Nonvirtual, jobject, jclass) \
  JKILN_ADD_FORMS(CallStatic##Name##Method, type, Call::Static, jclass)
#define JKILN_ADD_FIELDS(Name, type)                     \
  table.Get##Name##Field = getField<type, jobject>;      \
  table.Set##Name##Field = setField<type, jobject>;      \
  table.GetStatic##Name##Field = getField<type, jclass>; \
  table.SetStatic##Name##Field = setField<type, jclass>;

  JKILN_ADD_FORMS(NewObject, jobject, Call::New, jclass)
  JKILN_ADD_CALLS(Void, void)
  JKILN_ADD_CALLS(Object, jobject)
  JKILN_ADD_FIELDS(Object, jobject)
  JKILN_JNI_PRIMITIVES(JKILN_ADD_CALLS)
  JKILN_JNI_PRIMITIVES(JKILN_ADD_FIELDS)
}

}  // namespace jkiln
