#include "runtime/core/linking/dynamic_linking.h"

#include "classfile/instruction.h"
#include "runtime/core/bootstraps/known_bootstraps.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/library_calls.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/linking/access.h"
#include "runtime/core/linking/member_names.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/core/objects/strings.h"
#include "runtime/model/class_space.h"

namespace jkiln {
namespace {

using classfile::ReferenceKind;
using classfile::Type;

constexpr std::string_view kNatives = "java/lang/invoke/MethodHandleNatives";
constinit const KnownMethod findMethodHandleType(
    kNatives, "findMethodHandleType", "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;");
constinit const KnownMethod linkMethodHandleConstant(
    kNatives, "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/"
    "lang/Object;)Ljava/lang/invoke/MethodHandle;");
constinit const KnownMethod linkMethod(
    kNatives, "linkMethod",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"
    "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
constinit const KnownClass objectArrayClass("[Ljava/lang/Object;");
constinit const KnownClass classArrayClass("[Ljava/lang/Class;");

Throws<Ref> newArray(Thread& thread, const KnownClass& arrayClass, size_t length) {
  return allocateArray(thread, TRY(loadKnown(thread, arrayClass)), static_cast<int32_t>(length));
}

// A MethodType or a Class.
Throws<Ref> resolveDescriptor(Thread& thread, Class* from, std::string_view descriptor) {
  if (descriptor.starts_with('(')) return newMethodType(thread, from, descriptor);
  return Ref(TRY(resolveType(thread, from, descriptor))->mirror);
}

Throws<Ref> resolveBoxed(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  const classfile::ConstantPool& pool = from.symbols();
  const Type type = pool.is(poolIndex, classfile::Tag::Dynamic)
                        ? classfile::typeOf(pool.descriptorOf(poolIndex))
                        : classfile::constantType(pool, poolIndex);
  const Slot* value = TRY(resolveConstant(thread, from, poolIndex));
  return type == Type::Reference ? value->asRef() : box(thread, type, *value);
}

// As the library takes them: null for none, one that cannot be mistaken for a list as itself, else an
// Object[].
Throws<Ref> resolveStaticArguments(Thread& thread, const RuntimePool& from, classfile::IndexTable indices) {
  if (indices.empty()) return Ref();
  const Local arguments(thread, TRY(newArray(thread, objectArrayClass, indices.size())));
  for (size_t position = 0; position < indices.size(); ++position) {
    const Ref argument = TRY(resolveBoxed(thread, from, indices[position]));
    if (indices.size() == 1 && argument && !argument->klass()->isArray()) return argument;
    arguments->setElement(position, argument);
  }
  return arguments.get();
}

// Resolves the parts of a Dynamic or InvokeDynamic entry, and hands them to the library. Only a call site
// has an appendix.
Throws<Ref> bootstrap(Thread& thread, const RuntimePool& from, uint32_t poolIndex, Handle appendixBox = {}) {
  // A constant may be among its own arguments.
  TRY(checkStackRoom(thread));
  const classfile::DynamicRef ref = from.symbols().dynamicRef(poolIndex);
  const classfile::BootstrapMethod& specifier = from.file->bootstrapMethods[ref.bootstrapIndex];
  const Handle method = TRY(resolveConstant(thread, from, specifier.methodHandleIndex))->asHandle();
  const Local name(thread, TRY(internString(thread, ref.name)));
  const Local type(thread, TRY(resolveDescriptor(thread, from.holder, ref.descriptor)));
  const Local arguments(thread, TRY(resolveStaticArguments(thread, from, specifier.arguments)));

  const BootstrapRequest request{from.holder, poolIndex, method, name, type, arguments};
  const Throws<Ref> result = appendixBox ? askLibraryToLinkCallSite(thread, request, appendixBox)
                                         : askLibraryToLinkDynamicConstant(thread, request);
  if (!result.threw()) return result;
  if (isPending(thread, "java/lang/Error")) return Thrown{};
  const Local cause(thread, takeException(thread));
  return throwNew(thread, "java/lang/BootstrapMethodError", "bootstrap method initialization exception",
                  cause);
}

// `appendixBox` is the array in which the library has left the appendix.
Throws<const CallLink*> linkInvoker(Thread& thread, const RuntimePool& from, Ref memberName,
                                    Handle appendixBox, bool hasReceiver) {
  Method* invoker = methodOfMemberName(memberName);
  const CallLink* link = linkToInvoker(from, invoker, appendixBox->element(0), hasReceiver);
  TRY(initialize(thread, invoker->holder));
  return link;
}

}  // namespace

Throws<Class*> resolveType(Thread& thread, const Class* from, std::string_view descriptor) {
  Class* type = TRY(loadType(thread, from->loader, descriptor));
  if (type->elementType()->isPrimitive() || canAccessClass(from, type)) return type;
  return throwNew(thread, "java/lang/IllegalAccessError", describeInaccessibleClass(from, type));
}

const CallLink* linkToInvoker(const RuntimePool& from, Method* invoker, Ref appendix, bool hasReceiver) {
  if (invoker->holder->isCollectable) from.space->newRoot(invoker->holder->mirror);
  const CallLink link{.method = invoker,
                      .hasReceiver = hasReceiver,
                      .argumentSlots = static_cast<uint16_t>(invoker->argumentSlots - (appendix ? 1 : 0)),
                      .appendix = appendix ? from.space->newRoot(appendix) : nullptr};
  return from.space->arena().create<CallLink>(link);
}

Throws<Ref> newMethodType(Thread& thread, Class* from, std::string_view descriptor) {
  const Local parameters(thread,
                         TRY(newArray(thread, classArrayClass, classfile::parameterCount(descriptor))));
  size_t position = 0;
  for (const std::string_view parameter : classfile::Parameters(descriptor)) {
    const Class* type = TRY(resolveType(thread, from, parameter));
    parameters->setElement(position++, type->mirror);
  }
  const Class* result = TRY(resolveType(thread, from, classfile::returnDescriptor(descriptor)));
  return TRY(call(thread, findMethodHandleType, result->mirrorHandle(), parameters)).asRef();
}

Throws<Ref> newMethodHandle(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  const classfile::ConstantPool& pool = from.symbols();
  const auto [kind, memberIndex] = pool.methodHandle(poolIndex);
  const classfile::MemberRef member = pool.memberRef(memberIndex);
  Class* referenced = TRY(resolveClass(thread, from, member.classIndex));
  const bool namesInterface = pool.is(memberIndex, classfile::Tag::InterfaceMethodref);
  if (kind >= ReferenceKind::InvokeVirtual && namesInterface != referenced->isInterface()) {
    return throwFormatted(
        thread, "java/lang/IncompatibleClassChangeError",
        "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {} is "
        "CONSTANT_{}MethodRef and should be CONSTANT_{}MethodRef",
        referenced->name, classfile::readableMethod(referenced->name, member.name, member.descriptor),
        poolIndex, namesInterface ? "Interface" : "", namesInterface ? "" : "Interface");
  }
  // The library would report every failure as an IllegalAccessError.
  if (kind >= ReferenceKind::InvokeVirtual) {
    const MemberQuery query{
        .from = from.holder, .referenced = referenced, .name = member.name, .descriptor = member.descriptor};
    TRY(linkOrThrow(thread, from.holder, [&] { return linkCall(query, kind); }));
  }
  const Local name(thread, TRY(internString(thread, member.name)));
  const Local type(thread, TRY(resolveDescriptor(thread, from.holder, member.descriptor)));
  return TRY(call(thread, linkMethodHandleConstant, from.holder->mirrorHandle(), static_cast<int32_t>(kind),
                  referenced->mirrorHandle(), name, type))
      .asRef();
}

Throws<Slot> computeDynamicConstant(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  const Ref value = TRY(bootstrap(thread, from, poolIndex));
  const Type type = classfile::typeOf(from.symbols().descriptorOf(poolIndex));
  if (type == Type::Reference) return Slot(value);
  if (const std::optional<Slot> primitive = unbox(value, type)) return *primitive;
  return throwNew(thread, "java/lang/InternalError", "a dynamic constant of a primitive type is not boxed");
}

Throws<const CallLink*> linkCallSite(Thread& thread, const RuntimePool& from, uint32_t poolIndex) {
  if (const CallLink* link = TRY(linkKnownCallSite(thread, from, poolIndex))) return link;
  const Local appendixBox(thread, TRY(newArray(thread, objectArrayClass, 1)));
  const Ref invoker = TRY(bootstrap(thread, from, poolIndex, appendixBox));
  return linkInvoker(thread, from, invoker, appendixBox, false);
}

Throws<const CallLink*> linkPolymorphicCall(Thread& thread, const RuntimePool& from,
                                            const MemberQuery& query) {
  const Local name(thread, TRY(internString(thread, query.name)));
  const Local type(thread, TRY(newMethodType(thread, query.from, query.descriptor)));
  const Local appendixBox(thread, TRY(newArray(thread, objectArrayClass, 1)));
  const Slot invoker = TRY(call(thread, linkMethod, query.from->mirrorHandle(),
                                static_cast<int32_t>(ReferenceKind::InvokeVirtual),
                                query.referenced->mirrorHandle(), name, type, appendixBox));
  return linkInvoker(thread, from, invoker.asRef(), appendixBox, true);
}

}  // namespace jkiln
