#include <bit>

#include "jit/passes/inserter.h"
#include "jit/passes/passes.h"

// The quotient is the upper part of a product with the divisor's reciprocal, rounded up, and is then
// corrected towards zero. This is the signed method of Granlund and Montgomery.
namespace jkiln::jit {
namespace {

// `magnitude` is at least 2.
Node* divideByPositive(Inserter& emit, Node* dividend, uint64_t magnitude) {
  const int bits = dividend->type == Type::Int ? 32 : 64;
  const int log = std::bit_width(magnitude - 1);
  Node* sign = emit.binary(Op::Shr, dividend, bits - 1);
  if (std::has_single_bit(magnitude)) {
    Node* bias = emit.binary(Op::UShr, sign, bits - log);
    return emit.binary(Op::Shr, emit.binary(Op::Add, dividend, bias), log);
  }

  const auto reciprocal = static_cast<int64_t>((__uint128_t{1} << (bits - 1 + log)) / magnitude + 1);
  Node* floor = nullptr;
  if (dividend->type == Type::Int) {
    Node* product = emit.binary(Op::Mul, emit.toLong(dividend), reciprocal);
    floor = emit.unary(Op::Convert, Type::Int, emit.binary(Op::Shr, product, bits - 1 + log));
  } else {
    // As a signed number the reciprocal is 2^64 too small, which adding the dividend makes up for.
    Node* upper = emit.binary(Op::Add, emit.binary(Op::MulHigh, dividend, reciprocal), dividend);
    floor = emit.binary(Op::Shr, upper, log - 1);
  }
  return emit.binary(Op::Sub, floor, sign);
}

}  // namespace

bool reduceDivisions(Graph& graph, Facts& facts) {
  bool changed = false;
  for (const Block* block : graph.blocks) {
    for (Node* node : *block) {
      if ((!node->is(Op::Div) && !node->is(Op::Rem)) || !isInteger(node->type)) continue;
      if (!node->input(1)->is(Op::Constant)) continue;
      const int64_t divisor = node->input(1)->immediate;
      const uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
      if (magnitude < 2) continue;

      Inserter emit(graph, facts, node);
      Node* dividend = node->input(0);
      Node* result = divideByPositive(emit, dividend, magnitude);
      if (divisor < 0) result = emit.unary(Op::Neg, node->type, result);
      if (node->is(Op::Rem)) result = emit.binary(Op::Sub, dividend, emit.binary(Op::Mul, result, divisor));
      node->replaceWith(result);
      changed = true;
    }
  }
  return changed;
}

}  // namespace jkiln::jit
