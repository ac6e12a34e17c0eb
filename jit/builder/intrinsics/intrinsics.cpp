#include "jit/builder/intrinsics/intrinsics.h"

namespace jkiln::jit {
namespace {

const Intrinsic* find(const MethodFacts& method) {
  if (!method.isPrivileged || method.isAltered) return nullptr;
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

Node* IntrinsicCall::require(Node* condition) const {
  if (mayGuess()) return parser.guard(condition, DeoptReason::IntrinsicGuess);
  constexpr double kUsually = 0.95;
  Emitter::Path rare = emit.fork(condition, kUsually);
  Emitter::Path usual = emit.suspend();
  emit.resume(std::move(rare));
  emit.leaveTo(rareCases);
  emit.resume(std::move(usual));
  return nullptr;
}

Node* IntrinsicCall::isBrief(Node* count, int64_t bytesEach) const {
  constexpr int64_t kMostBytes = int64_t{64} << 20;
  return emit.compare(Condition::BelowOrEqual, count, graph.constant(count->type, kMostBytes / bytesEach));
}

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
  if (row == nullptr || !parser.facts().assumeUnchanged(target)) return std::nullopt;
  Emitter& emit = parser.emit();
  Emitter::Join rareCases;
  const Expansion result =
      row->expand({parser, emit, parser.graph(), parser.facts(), target, arguments, rareCases});
  if (rareCases.arrivals.empty()) return result;

  Emitter::Join done;
  if (result) {
    emit.leaveTo(done, {*result});
  } else {
    emit.leaveTo(rareCases);
  }
  emit.enter(rareCases);
  emit.leaveTo(done, {parser.callOutOfLine(target, arguments)});
  return emit.enter(done, typeOf(classfile::returnType(parser.facts().about(target).descriptor)));
}

}  // namespace jkiln::jit
