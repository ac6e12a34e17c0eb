// The objects that stand for members, and the natives that list and invoke them.
#include "runtime/services/natives/reflection.h"

#include <vector>

#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/linking.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/class_object.h"
#include "runtime/model/runtime_pool.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

constexpr std::string_view kMethod = "java/lang/reflect/Method";
constexpr std::string_view kConstructor = "java/lang/reflect/Constructor";
constexpr std::string_view kField = "java/lang/reflect/Field";
constexpr std::string_view kComponent = "java/lang/reflect/RecordComponent";
constexpr std::string_view kIllegalArgument = "java/lang/IllegalArgumentException";

// The fields that Method, Constructor and Field each declare for themselves.
struct MemberLayout {
  constexpr explicit MemberLayout(std::string_view name)
      : klass(name),
        holder(name, "clazz", "Ljava/lang/Class;"),
        slot(name, "slot", "I"),
        modifiers(name, "modifiers", "I"),
        signature(name, "signature", "Ljava/lang/String;"),
        annotations(name, "annotations", "[B") {}

  KnownClass klass;
  KnownField holder;
  KnownField slot;  // The index among the holder's fields or methods.
  KnownField modifiers;
  KnownField signature;
  KnownField annotations;
};

struct ExecutableLayout : MemberLayout {
  constexpr explicit ExecutableLayout(std::string_view name)
      : MemberLayout(name),
        parameterTypes(name, "parameterTypes", "[Ljava/lang/Class;"),
        exceptionTypes(name, "exceptionTypes", "[Ljava/lang/Class;"),
        parameterAnnotations(name, "parameterAnnotations", "[B") {}

  KnownField parameterTypes;
  KnownField exceptionTypes;
  KnownField parameterAnnotations;
};

constinit const ExecutableLayout constructorLayout(kConstructor);
constinit const ExecutableLayout methodLayout(kMethod);
constinit const KnownField methodName(kMethod, "name", "Ljava/lang/String;");
constinit const KnownField methodReturnType(kMethod, "returnType", "Ljava/lang/Class;");
constinit const KnownField methodAnnotationDefault(kMethod, "annotationDefault", "[B");

constinit const MemberLayout fieldLayout(kField);
constinit const KnownField fieldName(kField, "name", "Ljava/lang/String;");
constinit const KnownField fieldType(kField, "type", "Ljava/lang/Class;");
constinit const KnownField fieldTrustedFinal(kField, "trustedFinal", "Z");

constinit const KnownClass componentClass(kComponent);
constinit const KnownField componentHolder(kComponent, "clazz", "Ljava/lang/Class;");
constinit const KnownField componentName(kComponent, "name", "Ljava/lang/String;");
constinit const KnownField componentType(kComponent, "type", "Ljava/lang/Class;");
constinit const KnownField componentAccessor(kComponent, "accessor", "Ljava/lang/reflect/Method;");
constinit const KnownField componentSignature(kComponent, "signature", "Ljava/lang/String;");
constinit const KnownField componentAnnotations(kComponent, "annotations", "[B");
constinit const KnownField componentTypeAnnotations(kComponent, "typeAnnotations", "[B");

constinit const KnownClass parameterClass("java/lang/reflect/Parameter");
constinit const KnownMethod parameterConstructor("java/lang/reflect/Parameter", "<init>",
                                                 "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V");
constinit const KnownMethod invocationTargetConstructor("java/lang/reflect/InvocationTargetException",
                                                        "<init>", "(Ljava/lang/Throwable;)V");

const ExecutableLayout& layoutOf(const Method* method) {
  return method->info->isConstructor() ? constructorLayout : methodLayout;
}

Throws<Ref> mirrorOfType(Thread& thread, const Class* from, std::string_view descriptor) {
  return TRY(loadType(thread, from->loader, descriptor))->mirror;
}

Throws<Ref> newMember(Thread& thread, const MemberLayout& layout, const Class* holder, ptrdiff_t slot,
                      uint16_t flags, const classfile::Attributes& attributes) {
  const Local member(thread, TRY(newBareInstance(thread, layout.klass)));
  setField(member, layout.holder, holder->mirror);
  setField<int32_t>(member, layout.slot, slot);
  setField<int32_t>(member, layout.modifiers, flags);
  setField(member, layout.signature, TRY(internOrNull(thread, attributes.signature())));
  setField(member, layout.annotations, TRY(newBytesOrNull(thread, attributes.annotations())));
  return member.get();
}

Throws<Ref> parameterTypesOf(Thread& thread, const Method* method) {
  std::vector<Class*> types;
  for (const std::string_view parameter : classfile::Parameters(method->descriptor())) {
    types.push_back(TRY(loadType(thread, method->holder->loader, parameter)));
  }
  return newClassArray(thread, types);
}

Throws<Ref> exceptionTypesOf(Thread& thread, const Method* method) {
  const Class* holder = method->holder;
  const CurrentPool version(thread, holder);
  return newArrayOf(
      thread, kClassClass, version->infoOf(*method).exceptions(), [&](uint16_t index) -> Throws<Ref> {
        return TRY(loadClass(thread, holder->loader, version->symbols().className(index)))->mirror;
      });
}

Throws<Ref> declaredFields(Thread& thread, Class* self, bool publicOnly) {
  if (self->file != nullptr) TRY(linkClass(thread, self));
  std::vector<Field*> fields;
  for (Field& field : self->fields) {
    if (!publicOnly || (field.info->flags & classfile::kAccPublic) != 0) fields.push_back(&field);
  }
  return newArrayOf(thread, fieldLayout.klass, fields,
                    [&](Field* field) { return newReflectedField(thread, field); });
}

Throws<Ref> declaredExecutables(Thread& thread, Class* klass, const ExecutableLayout& layout,
                                bool publicOnly) {
  if (klass->file != nullptr) TRY(linkClass(thread, klass));
  std::vector<Method*> methods;
  for (Method& method : klass->methods) {
    if (&layoutOf(&method) != &layout || (method.isStatic() && method.name().starts_with('<'))) continue;
    if (!publicOnly || (method.flags() & classfile::kAccPublic) != 0) methods.push_back(&method);
  }
  return newArrayOf(thread, layout.klass, methods,
                    [&](Method* method) { return newReflectedMethod(thread, method); });
}

Throws<Ref> declaredMethods(Thread& thread, Class* self, bool publicOnly) {
  return declaredExecutables(thread, self, methodLayout, publicOnly);
}

Throws<Ref> declaredConstructors(Thread& thread, Class* self, bool publicOnly) {
  return declaredExecutables(thread, self, constructorLayout, publicOnly);
}

Throws<Ref> newRecordComponent(Thread& thread, Class* holder, const classfile::RecordComponent& info) {
  const Local component(thread, TRY(newBareInstance(thread, componentClass)));
  setField(component, componentHolder, holder->mirror);
  setField(component, componentName, TRY(internString(thread, info.name)));
  setField(component, componentType, TRY(mirrorOfType(thread, holder, info.descriptor)));
  if (Method* accessor = holder->findMethod(info.name, std::string("()").append(info.descriptor))) {
    setField(component, componentAccessor, TRY(newReflectedMethod(thread, accessor)));
  }
  setField(component, componentSignature, TRY(internOrNull(thread, info.attributes.signature())));
  setField(component, componentAnnotations, TRY(newBytesOrNull(thread, info.attributes.annotations())));
  setField(component, componentTypeAnnotations,
           TRY(newBytesOrNull(thread, info.attributes.typeAnnotations())));
  return component.get();
}

Throws<Ref> recordComponents(Thread& thread, Class* self) {
  if (self->file == nullptr || !self->file->isRecord) return Ref();
  const CurrentPool version(thread, self);
  return newArrayOf(thread, componentClass, version->file->recordComponents,
                    [&](const auto& info) { return newRecordComponent(thread, self, info); });
}

bool isRecordClass(Thread& /*thread*/, Class* self) { return isRecord(self); }

Throws<Ref> parameters(Thread& thread, Handle self) {
  const Method* method = methodOfReflected(self.get());
  const CurrentPool version(thread, method->holder);
  const std::optional<classfile::MethodParameters> rows = version->infoOf(*method).parameters();
  if (!rows) return Ref();
  const classfile::ConstantPool& pool = version->symbols();
  int32_t position = 0;
  return newArrayOf(thread, parameterClass, *rows, [&](classfile::MethodParameter row) -> Throws<Ref> {
    Local name(thread);
    if (row.nameIndex != 0) {
      if (row.nameIndex >= pool.size()) {
        return throwNew(thread, kIllegalArgument, "Constant pool index out of bounds");
      }
      if (!pool.is(row.nameIndex, classfile::Tag::Utf8)) {
        return throwNew(thread, kIllegalArgument, "Wrong type at constant pool index");
      }
      name.set(TRY(newString(thread, pool.utf8(row.nameIndex))));
    }
    return construct(thread, parameterConstructor, name, int32_t{row.flags}, self, position++);
  });
}

Throws<Ref> executableTypeAnnotations(Thread& thread, Handle self) {
  const Method& method = *methodOfReflected(self.get());
  const CurrentPool version(thread, method.holder);
  return newBytesOrNull(thread, version->infoOf(method).attributes.typeAnnotations());
}

Throws<Ref> fieldTypeAnnotations(Thread& thread, Handle self) {
  const Field& field = *fieldOfReflected(self.get());
  const CurrentPool version(thread, field.holder);
  return newBytesOrNull(thread, version->infoOf(field).attributes.typeAnnotations());
}

Throws<Slot> convertArgument(Thread& thread, Ref argument, const Class* type) {
  if (type->isPrimitive()) {
    if (!argument) return throwNew(thread, kIllegalArgument);
    if (const std::optional<Slot> value = unbox(argument, type->type)) return *value;
  } else if (!argument || argument->klass()->isSubtypeOf(type)) {
    return Slot(argument);
  }
  return throwNew(thread, kIllegalArgument, "argument type mismatch");
}

// Checks and unboxes `arguments`, which may be null, and wraps what the method throws.
Throws<Slot> callReflectively(Thread& thread, Handle executable, Method* method, Handle receiver,
                              Handle arguments) {
  const Ref types = getField(executable.get(), layoutOf(method).parameterTypes);
  if (types->length() != (arguments ? arguments->length() : 0)) {
    return throwNew(thread, kIllegalArgument, "wrong number of arguments");
  }
  std::vector<Slot> slots;
  slots.reserve(types->length() + 1);
  if (!method->isStatic()) slots.emplace_back(receiver);
  for (int32_t index = 0; index < types->length(); ++index) {
    slots.push_back(
        TRY(convertArgument(thread, arguments->element(index), classOfMirror(types->element(index)))));
  }
  const bool isDirect = method->isStatic() || method->isPrivate() || method->info->isConstructor();
  const Throws<Slot> result =
      isDirect ? callMethod(thread, method, slots) : callVirtual(thread, method, slots);
  if (!result.threw()) return result;
  const Local cause(thread, takeException(thread));
  return throwObject(thread, TRY(construct(thread, invocationTargetConstructor, cause)));
}

Throws<Ref> invoke(Thread& thread, Handle executable, Handle receiver, Handle arguments) {
  Method* method = methodOfReflected(executable.get());
  TRY(initialize(thread, method->holder));
  if (!method->isStatic()) {
    if (!receiver) return throwNullPointer(thread);
    if (!receiver->klass()->isSubtypeOf(method->holder)) {
      return throwNew(thread, kIllegalArgument, "object is not an instance of declaring class");
    }
  }
  return box(thread, method->returnType,
             TRY(callReflectively(thread, executable, method, receiver, arguments)));
}

Throws<Ref> newInstance(Thread& thread, Handle executable, Handle arguments) {
  Method* constructor = methodOfReflected(executable.get());
  const Local object(thread, TRY(instantiate(thread, constructor->holder)));
  TRY(callReflectively(thread, executable, constructor, object, arguments));
  return object.get();
}

constexpr std::array kNatives = {
    native<declaredFields>("java/lang/Class", "getDeclaredFields0"),
    native<declaredMethods>("java/lang/Class", "getDeclaredMethods0"),
    native<declaredConstructors>("java/lang/Class", "getDeclaredConstructors0"),
    native<recordComponents>("java/lang/Class", "getRecordComponents0"),
    native<isRecordClass>("java/lang/Class", "isRecord0"),
    native<parameters>("java/lang/reflect/Executable", "getParameters0"),
    native<executableTypeAnnotations>("java/lang/reflect/Executable", "getTypeAnnotationBytes0"),
    native<fieldTypeAnnotations>(kField, "getTypeAnnotationBytes0"),
    native<invoke>("jdk/internal/reflect/NativeMethodAccessorImpl", "invoke0"),
    native<newInstance>("jdk/internal/reflect/NativeConstructorAccessorImpl", "newInstance0"),
};
const NativeTable table(kNatives);

}  // namespace

Throws<Ref> newReflectedMethod(Thread& thread, Method* method) {
  const ExecutableLayout& layout = layoutOf(method);
  const Class* holder = method->holder;
  const CurrentPool version(thread, holder);
  const classfile::Attributes& attributes = version->infoOf(*method).attributes;
  const Local result(thread, TRY(newMember(thread, layout, holder, method - holder->methods.data(),
                                           method->flags(), attributes)));
  setField(result, layout.parameterTypes, TRY(parameterTypesOf(thread, method)));
  if (&layout == &methodLayout) {
    const std::string_view returned = classfile::returnDescriptor(method->descriptor());
    setField(result, methodReturnType, TRY(mirrorOfType(thread, holder, returned)));
    setField(result, methodName, TRY(internString(thread, method->name())));
    setField(result, methodAnnotationDefault, TRY(newBytesOrNull(thread, attributes.annotationDefault())));
  }
  setField(result, layout.exceptionTypes, TRY(exceptionTypesOf(thread, method)));
  setField(result, layout.parameterAnnotations,
           TRY(newBytesOrNull(thread, attributes.parameterAnnotations())));
  return result.get();
}

Throws<Ref> newReflectedField(Thread& thread, Field* field) {
  const Class* holder = field->holder;
  const CurrentPool version(thread, holder);
  const Local result(thread, TRY(newMember(thread, fieldLayout, holder, field - holder->fields.data(),
                                           field->info->flags, version->infoOf(*field).attributes)));
  setField(result, fieldName, TRY(internString(thread, field->name())));
  setField(result, fieldType, TRY(mirrorOfType(thread, holder, field->descriptor())));
  setField<bool>(result, fieldTrustedFinal, isFinalToReflection(*field));
  return result.get();
}

Method* methodOfReflected(Ref executable) {
  const MemberLayout& layout = executable->klass()->name == kMethod ? methodLayout : constructorLayout;
  return &classOfMirror(getField(executable, layout.holder))
              ->methods[getField<int32_t>(executable, layout.slot)];
}

Field* fieldOfReflected(Ref field) {
  return &classOfMirror(getField(field, fieldLayout.holder))
              ->fields[getField<int32_t>(field, fieldLayout.slot)];
}

Throws<Ref> instantiate(Thread& thread, Class* klass) {
  if (klass->file == nullptr || klass->isAbstract() || klass->isInterface()) {
    return throwNew(thread, "java/lang/InstantiationException", klass->javaName());
  }
  if (klass->shape == Shape::Mirror) {
    return throwNew(thread, "java/lang/IllegalAccessException", klass->javaName());
  }
  TRY(initialize(thread, klass));
  return allocateInstance(thread, klass);
}

}  // namespace jkiln
