#include <vector>

#include "jit/builder/intrinsics/intrinsics.h"

namespace jkiln::jit {

namespace {

// C leaves the upper bits of a narrow value undefined.
Node* widenFromC(const IntrinsicCall& call, Node* value, JavaType type) {
  if (type != JavaType::Boolean) return call.emit.narrow(value, type);
  Node* low = call.emit.narrow(value, JavaType::Byte);
  Node* isSet = call.emit.compare(Condition::NotEqual, low, call.number(0));
  return call.emit.add(Op::Select, Type::Int, {isSet, call.number(1), call.number(0)});
}

// (function, [the place for errno], arguments..., NativeEntryPoint). A critical call needs no frame and no
// change of state, so its whole stub is generated here.
Expansion linkToNative(const IntrinsicCall& call) {
  Node* entryPoint = call[call.arguments.size() - 1];
  if (!call.isForLlvm() || !entryPoint->is(Op::ObjectConstant)) return std::nullopt;
  const DirectCall direct = call.facts.directCallOf(entryPoint->objectId());
  if (!direct.isCritical || direct.returnBuffer != DirectCall::Buffer::None) return std::nullopt;

  std::vector<Node*> inputs = {call[0]};
  inputs.insert(inputs.end(), call.arguments.begin() + (direct.capturesState ? 2 : 1),
                call.arguments.end() - 1);
  Node* result = call.emit.add(call.graph.newNode(Op::CallForeign, typeOf(direct.resultType), inputs));
  if (direct.capturesState) call.emit.callLeaf(Leaf::CaptureState, {call[1]});
  return result->type == Type::Void ? nullptr : widenFromC(call, result, direct.resultType);
}

constexpr Intrinsic kRows[] = {{"java/lang/invoke/MethodHandle", "linkToNative", "(J", linkToNative}};

}  // namespace

std::span<const Intrinsic> foreignIntrinsics() { return kRows; }

}  // namespace jkiln::jit
