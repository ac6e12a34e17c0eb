#include "jit/ir/intrinsics/intrinsics.h"

namespace jkiln::jit {
namespace {

const Intrinsic* find(const MethodFacts& method) {
  if (!method.isPrivileged) return nullptr;
  for (const std::span<const Intrinsic> part :
       {objectIntrinsics(), arrayIntrinsics(), numberIntrinsics(), bulkIntrinsics(), cryptoIntrinsics()}) {
    for (const Intrinsic& row : part) {
      if (row.name == method.name && row.holder == method.holderName &&
          method.descriptor.starts_with(row.descriptor)) {
        return &row;
      }
    }
  }
  return findUnsafeIntrinsic(method);
}

}  // namespace

Node* IntrinsicCall::requireNonNull(Node* object) const {
  return emit.refine(object, {.isNonNull = true}, require(emit.isNonNull(object)));
}

void IntrinsicCall::requireRange(Node* array, Node* start, Node* count) const {
  Node* length = emit.lengthOf(array);
  require(Condition::BelowOrEqual, start, length);
  require(Condition::BelowOrEqual, count, emit.binary(Op::Sub, length, start));
}

bool isIntrinsic(const MethodFacts& method) { return find(method) != nullptr; }

Expansion expandIntrinsic(Parser& parser, MethodId target, Arguments arguments) {
  const Intrinsic* row = find(parser.facts().about(target));
  if (row == nullptr) return std::nullopt;
  return row->expand({parser, parser.emit(), parser.graph(), parser.facts(), target, arguments});
}

}  // namespace jkiln::jit
