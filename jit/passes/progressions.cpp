#include "jit/passes/progressions.h"

#include <cstdlib>

namespace jkiln::jit {
namespace {

constexpr int64_t kMaxShift = 16;
constexpr int64_t kMaxScale = 1 << kMaxShift;
constexpr size_t kMostSteps = 8;

// What the operation multiplies its first input by, or 0 if it is not linear in that.
int64_t factorOf(Op op, const Node* operand) {
  if (op == Op::Add || op == Op::Sub) return 1;
  if (!operand->is(Op::Constant)) return 0;
  const int64_t constant = operand->immediate;
  if (op == Op::Mul && constant >= -kMaxScale && constant <= kMaxScale) return constant;
  return op == Op::Shl && constant >= 0 && constant <= kMaxShift ? int64_t{1} << constant : 0;
}

}  // namespace

std::optional<Progression> Progression::of(const Loops& loops, const Loop& loop, const Counter& counter,
                                           Node* value) {
  if (value->type != Type::Long) return std::nullopt;
  Progression result;
  while (value != counter.tested) {
    if (result.steps_.size() == kMostSteps) return std::nullopt;
    if (value->is(Op::Convert) && value->type == Type::Long && value->input(0)->type == Type::Int) {
      result.steps_.push_back({Op::Convert, nullptr});
      value = value->input(0);
      continue;
    }
    if (value->inputs.size() != 2) return std::nullopt;
    const size_t varying =
        value->has(trait::kCommutative) && loops.isInvariant(loop, value->input(0)) ? 1 : 0;
    Node* operand = value->input(1 - varying);
    result.scale_ *= factorOf(value->op, operand);
    if (!loops.isInvariant(loop, operand) || result.scale_ == 0 || std::abs(result.scale_) > kMaxScale)
      return std::nullopt;
    result.steps_.push_back({value->op, operand});
    value = value->input(varying);
  }
  return result;
}

Node* Progression::at(Inserter& emit, Node* count) const {
  for (size_t index = steps_.size(); index-- > 0;) {
    const auto [op, operand] = steps_[index];
    count = op == Op::Convert ? emit.toLong(count) : emit.binary(op, count, operand);
  }
  return count;
}

}  // namespace jkiln::jit
