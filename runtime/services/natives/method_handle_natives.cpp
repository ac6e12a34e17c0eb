// java.lang.invoke.MethodHandleNatives.
#include "runtime/code/invalidation.h"
#include "runtime/core/bootstraps/form_memos.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/linking/call_sites.h"
#include "runtime/core/linking/member_names.h"
#include "runtime/core/linking/signature_polymorphism.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/boxes.h"
#include "runtime/library/known.h"
#include "runtime/services/natives/natives.h"
#include "runtime/services/natives/reflection.h"

namespace jkiln {
namespace {

// The mode of MethodHandles.publicLookup, whose lookup class stands for no real caller.
constexpr int32_t kUnconditionalMode = 0x20;

constinit const KnownClass reflectedFieldClass("java/lang/reflect/Field");
constinit const KnownClass objectArrayClass("[Ljava/lang/Object;");

// A signature-polymorphic method leaves the MemberName empty, which the library looks for.
void initializeFromReflected(Thread& /*thread*/, Handle memberName, Handle member) {
  if (reflectedFieldClass.isInstance(member.get())) {
    initializeMemberName(memberName.get(), fieldOfReflected(member.get()));
  } else if (Method* method = methodOfReflected(member.get()); !isSignaturePolymorphic(method)) {
    initializeMemberName(memberName.get(), method);
  }
}

Throws<Ref> resolve(Thread& thread, Handle memberName, Class* caller, int32_t lookupMode,
                    bool isSpeculative) {
  if (!resolveMemberName(thread, memberName, caller, (lookupMode & kUnconditionalMode) == 0).threw()) {
    return memberName.get();
  }
  if (!isSpeculative || !isPending(thread, "java/lang/LinkageError")) return Thrown{};
  takeException(thread);
  return Ref();
}

Throws<Field*> resolvedField(Thread& thread, Handle memberName) {
  if (Field* field = fieldOfMemberName(memberName.get())) return field;
  return throwNew(thread, "java/lang/InternalError", "the MemberName is not a resolved field");
}

Throws<int64_t> fieldOffset(Thread& thread, Handle memberName) {
  const Field* field = TRY(resolvedField(thread, memberName));
  exposeField(thread, *field);
  return field->offset;
}

Throws<Class*> staticFieldBase(Thread& thread, Handle memberName) {
  return TRY(resolvedField(thread, memberName))->holder.get();
}

// For the library's assertions: an index that is negative for a direct call, and the target.
Throws<Ref> getMemberVmInfo(Thread& thread, Handle memberName) {
  const Field* field = fieldOfMemberName(memberName.get());
  int64_t index = -1;
  if (field != nullptr) {
    index = field->offset;
  } else if (isDispatched(memberName.get())) {
    index = methodOfMemberName(memberName.get())->dispatchIndex;
  }
  const Local boxedIndex(thread, TRY(box(thread, classfile::Type::Long, index)));
  const Ref info = TRY(allocateArray(thread, TRY(loadKnown(thread, objectArrayClass)), 2));
  info->setElement(0, boxedIndex.get());
  info->setElement(1, field != nullptr ? field->holder->mirror : memberName.get());
  return info;
}

// For the library's assertions too: the VM offers no constants to compare.
int32_t getNamedConstant(Thread& /*thread*/, int32_t /*which*/, Handle /*name*/) { return 0; }

// A call site's assumption does not live in its context.
void clearCallSiteContext(Thread& /*thread*/, Handle /*context*/) {}

// Instructions link to adapters of these two, so only reflection and JNI call the methods themselves.
Throws<> refuseInvoke(Thread& thread) {
  return throwNew(thread, "java/lang/UnsupportedOperationException",
                  "MethodHandle.invoke cannot be invoked reflectively");
}

Throws<> refuseInvokeExact(Thread& thread) {
  return throwNew(thread, "java/lang/UnsupportedOperationException",
                  "MethodHandle.invokeExact cannot be invoked reflectively");
}

constexpr std::string_view kOwner = "java/lang/invoke/MethodHandleNatives";
constexpr std::array kNatives = {
    native<compileForm>("java/lang/invoke/InvokerBytecodeGenerator", "generateCustomizedCode"),
    native<initializeFromReflected>(kOwner, "init"),
    native<expandMemberName>(kOwner, "expand"),
    native<resolve>(kOwner, "resolve"),
    native<fieldOffset>(kOwner, "objectFieldOffset"),
    native<fieldOffset>(kOwner, "staticFieldOffset"),
    native<staticFieldBase>(kOwner, "staticFieldBase"),
    native<getMemberVmInfo>(kOwner, "getMemberVMInfo"),
    native<getNamedConstant>(kOwner, "getNamedCon"),
    native<setCallSiteTarget>(kOwner, "setCallSiteTargetNormal"),
    native<setCallSiteTarget>(kOwner, "setCallSiteTargetVolatile"),
    native<clearCallSiteContext>(kOwner, "clearCallSiteContext"),
    native<refuseInvoke>("java/lang/invoke/MethodHandle", "invoke"),
    native<refuseInvokeExact>("java/lang/invoke/MethodHandle", "invokeExact"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
