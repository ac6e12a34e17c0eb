#include "jit/builder/calls/invocation.h"
#include "jit/ir/folding.h"

// The primitives of method handles, which are direct calls where the handle is a constant.
namespace jkiln::jit {

// The target takes the same arguments, but for a LinkTo's last.
Node* Invocation::callHandlePrimitive(MethodId primitive, Arguments arguments) {
  const MethodKind kind = facts_.about(primitive).kind;
  if (timing_ == Timing::Later && !arguments[selectorIndexOf(kind, arguments.size())]->is(Op::ObjectConstant))
    return postpone({.method = primitive}, arguments);
  const MethodHandleOffsets offsets = facts_.handleOffsets();
  const auto load = [&](Node* object, uint32_t offset, JavaType type) {
    const Access access{.storage = type,
                        .order = Order::Opaque,
                        .alias = Alias::Runtime,
                        .offset = static_cast<int32_t>(offset)};
    return emit_.load(access, object, nullptr, {.isNonNull = type == JavaType::Reference});
  };

  if (kind == MethodKind::InvokeBasic) {
    Node* handle = arguments[0];
    const MethodId target =
        handle->is(Op::ObjectConstant) ? facts_.methodOfHandle(handle->objectId()) : MethodId::None;
    if (target != MethodId::None) return callDirect(target, arguments);
    Node* entry = load(load(handle, offsets.form, JavaType::Reference), offsets.vmentry, JavaType::Reference);
    return call(load(entry, offsets.vmtarget, JavaType::Int), arguments);
  }

  Node* name = arguments.back();
  arguments = arguments.first(arguments.size() - 1);
  if (kind != MethodKind::LinkToStatic) site_.nullChecked(arguments[0]);
  const MethodId member =
      name->is(Op::ObjectConstant) ? facts_.methodOfMemberName(name->objectId()) : MethodId::None;
  if (member != MethodId::None) return callConstantMember(kind, member, arguments);
  Node* target = load(name, offsets.vmtarget, JavaType::Int);
  if (kind == MethodKind::LinkToVirtual || kind == MethodKind::LinkToInterface) {
    target = emit_.callLeaf(Leaf::SelectMethod, {emit_.classOf(arguments[0]), target});
  }
  return call(target, arguments);
}

Node* Invocation::callConstantMember(MethodKind kind, MethodId member, Arguments arguments) {
  // The handle's own casts have made sure of the types that its erased signature leaves out.
  const MethodFacts& target = facts_.about(member);
  const bool isOfInterface = facts_.about(target.holder).isInterface();
  std::vector<Node*> typed(arguments.begin(), arguments.end());
  size_t position = target.isStatic() ? 0 : 1;
  if (position == 1 && !isOfInterface) typed[0] = emit_.refine(typed[0], {.klass = target.holder});
  for (const std::string_view parameter : classfile::Parameters(target.descriptor)) {
    const RefType type = declaredType(facts_, target.holder, parameter);
    if (type.klass != ClassId::None) typed[position] = emit_.refine(typed[position], type);
    ++position;
  }

  CallFacts link{.method = member, .index = target.dispatchIndex};
  const bool selects = kind == MethodKind::LinkToVirtual || kind == MethodKind::LinkToInterface;
  if (selects && target.dispatchIndex != kNoDispatchIndex) {
    link.dispatch = isOfInterface ? Dispatch::Interface : Dispatch::Virtual;
  }
  return callLinked(link, typed, /*hasTypeProfile=*/false);
}

}  // namespace jkiln::jit
