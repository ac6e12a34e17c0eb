#include "runtime/core/linking/member_names.h"

#include "runtime/core/linking/members.h"
#include "runtime/core/linking/signature_polymorphism.h"
#include "runtime/core/objects/strings.h"
#include "runtime/heap/object.h"
#include "runtime/library/class_object.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/threads/thread.h"

namespace jkiln {
namespace {

using classfile::ReferenceKind;

// From MethodHandleNatives.Constants. The low half holds the access flags.
constexpr int32_t kIsMethod = 0x10000;
constexpr int32_t kIsConstructor = 0x20000;
constexpr int32_t kIsField = 0x40000;
constexpr int32_t kIsCallerSensitive = 0x100000;
constexpr int32_t kIsTrustedFinal = 0x200000;
constexpr int32_t kReferenceKindShift = 24;
constexpr int32_t kReferenceKindMask = 0xf;

constexpr std::string_view kMemberName = "java/lang/invoke/MemberName";
constinit const KnownField classField(kMemberName, "clazz", "Ljava/lang/Class;");
constinit const KnownField nameField(kMemberName, "name", "Ljava/lang/String;");
constinit const KnownField typeField(kMemberName, "type", "Ljava/lang/Object;");
constinit const KnownField flagsField(kMemberName, "flags", "I");
constinit const KnownField targetField(kMemberName, "vmtarget", "I");
constinit const KnownField returnTypeField("java/lang/invoke/MethodType", "rtype", "Ljava/lang/Class;");
constinit const KnownField parameterTypesField("java/lang/invoke/MethodType", "ptypes", "[Ljava/lang/Class;");
constinit const KnownClass stringClass("java/lang/String");

int32_t flagsOf(Ref memberName) { return memberName->load<int32_t>(flagsField.offset()); }

ReferenceKind referenceKindOf(Ref memberName) {
  return static_cast<ReferenceKind>((flagsOf(memberName) >> kReferenceKindShift) & kReferenceKindMask);
}

template <typename Member>
Member* targetOf(Ref memberName) {
  return LowPointer<Member>::fromAddress(memberName->load<uint32_t>(targetField.offset()));
}

void fillIn(Ref memberName, const Class* klass, const void* target, ReferenceKind kind, int32_t flags) {
  memberName->store<int32_t>(flagsField.offset(),
                             flags | (static_cast<int32_t>(kind) << kReferenceKindShift));
  memberName->store<uint32_t>(targetField.offset(), LowPointer(static_cast<const char*>(target)).address());
  memberName->storeRef(classField.offset(), klass->mirror);
}

void fillInMethod(Ref memberName, const CallLink& link, const Class* referenced) {
  const Method* method = link.method;
  const Class* klass = method->holder;
  ReferenceKind kind = ReferenceKind::InvokeVirtual;
  if (link.dispatch == Dispatch::Direct) {
    kind = method->isStatic() ? ReferenceKind::InvokeStatic : ReferenceKind::InvokeSpecial;
  } else if (link.dispatch == Dispatch::Interface && referenced->isInterface()) {
    kind = ReferenceKind::InvokeInterface;
  } else if (link.dispatch == Dispatch::Interface) {
    // The library expects the class of a virtual method to be no interface.
    klass = referenced;
  }
  const int32_t flags = method->flags() | (method->info->isConstructor() ? kIsConstructor : kIsMethod) |
                        (method->has(classfile::VmAnnotation::CallerSensitive) ? kIsCallerSensitive : 0);
  fillIn(memberName, klass, method, kind, flags);
}

void fillInField(Ref memberName, const Field* field, bool isSetter) {
  const ReferenceKind getter = field->isStatic() ? ReferenceKind::GetStatic : ReferenceKind::GetField;
  const ReferenceKind setter = field->isStatic() ? ReferenceKind::PutStatic : ReferenceKind::PutField;
  fillIn(memberName, field->holder, field, isSetter ? setter : getter,
         field->info->flags | kIsField | (isFinalToReflection(*field) ? kIsTrustedFinal : 0));
}

void appendDescriptor(std::string& text, Ref mirror) {
  const Class* klass = classOfMirror(mirror);
  if (klass->isPrimitive()) {
    text += classfile::descriptorChar(klass->type);
  } else if (klass->isArray()) {
    text += klass->name;
  } else {
    text.append("L").append(klass->name).append(";");
  }
}

// `type` is a String, a Class or a MethodType.
std::string descriptorOf(Ref type) {
  if (stringClass.isInstance(type)) return toModifiedUtf8(type);
  std::string text;
  if (type->klass()->shape != Shape::Mirror) {
    const Ref parameters = type->loadRef(parameterTypesField.offset());
    text += '(';
    for (int32_t position = 0; position < parameters->length(); ++position) {
      appendDescriptor(text, parameters->element(position));
    }
    text += ')';
    type = type->loadRef(returnTypeField.offset());
  }
  appendDescriptor(text, type);
  return text;
}

}  // namespace

Method* methodOfMemberName(Ref memberName) {
  return (flagsOf(memberName) & kIsField) != 0 ? nullptr : targetOf<Method>(memberName);
}

Field* fieldOfMemberName(Ref memberName) {
  return (flagsOf(memberName) & kIsField) != 0 ? targetOf<Field>(memberName) : nullptr;
}

bool isDispatched(Ref memberName) {
  const ReferenceKind kind = referenceKindOf(memberName);
  return kind == ReferenceKind::InvokeVirtual || kind == ReferenceKind::InvokeInterface;
}

void initializeMemberName(Ref memberName, Method* method) {
  fillInMethod(memberName, linkVirtually(method), method->holder);
}

void initializeMemberName(Ref memberName, Field* field) { fillInField(memberName, field, false); }

Throws<> resolveMemberName(Thread& thread, Handle memberName, Class* caller, bool constrainLoaders) {
  if (methodOfMemberName(memberName.get()) != nullptr) return {};
  const Ref mirror = memberName->loadRef(classField.offset());
  const Ref nameObject = memberName->loadRef(nameField.offset());
  const Ref type = memberName->loadRef(typeField.offset());
  if (!mirror || !nameObject || !type) {
    return throwNew(thread, "java/lang/IllegalArgumentException", "nothing to resolve");
  }
  const std::string name = toModifiedUtf8(nameObject);
  const std::string descriptor = descriptorOf(type);
  const bool isField = (flagsOf(memberName.get()) & kIsField) != 0;
  const ReferenceKind kind = referenceKindOf(memberName.get());
  // The library checks access to fields itself.
  const MemberQuery query{.from = caller,
                          .referenced = classOfMirror(mirror),
                          .name = name,
                          .descriptor = descriptor,
                          .checkAccess = !isField,
                          .constrainLoaders = constrainLoaders};
  TRY(linkClass(thread, query.referenced));

  if (isField) {
    const Field* field = TRY(linkOrThrow(thread, caller, [&] { return linkField(query); }));
    fillInField(memberName.get(), field, kind == ReferenceKind::PutField || kind == ReferenceKind::PutStatic);
    return {};
  }
  const CallLink link = TRY(linkOrThrow(thread, caller, [&] { return linkCall(query, kind); }));
  // The first has meaning only at a call site, and the second is the VM's alone to call.
  if (isSignaturePolymorphic(link.method) || name == "<clinit>") {
    return throwNew(thread, "java/lang/NoSuchMethodError", "method resolution failed");
  }
  fillInMethod(memberName.get(), link, query.referenced);
  return {};
}

Throws<> expandMemberName(Thread& thread, Handle memberName) {
  const Method* method = methodOfMemberName(memberName.get());
  const Field* field = fieldOfMemberName(memberName.get());
  if (method == nullptr && field == nullptr)
    return throwNew(thread, "java/lang/InternalError", "nothing to expand");

  if (!memberName->loadRef(classField.offset())) {
    memberName->storeRef(classField.offset(), (method != nullptr ? method->holder : field->holder)->mirror);
  }
  if (!memberName->loadRef(nameField.offset())) {
    const Ref name = TRY(internString(thread, method != nullptr ? method->name() : field->name()));
    memberName->storeRef(nameField.offset(), name);
  }
  if (!memberName->loadRef(typeField.offset())) {
    const Ref type = TRY(newString(thread, method != nullptr ? method->descriptor() : field->descriptor()));
    memberName->storeRef(typeField.offset(), type);
  }
  return {};
}

}  // namespace jkiln
