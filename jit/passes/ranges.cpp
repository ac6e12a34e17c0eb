#include "jit/passes/ranges.h"

#include <algorithm>
#include <cstdlib>

namespace jkiln::jit {
namespace {

constexpr int64_t kShiftMask = 31;

Range unlessWrapping(int64_t low, int64_t high) {
  return low >= INT32_MIN && high <= INT32_MAX ? Range{low, high} : Range{};
}

Range hull(Range first, Range second) {
  return {std::min(first.low, second.low), std::max(first.high, second.high)};
}

Range ofStorage(JavaType storage) {
  switch (storage) {
    case JavaType::Boolean: return {INT8_MIN, UINT8_MAX};  // Unsafe can store any byte there.
    case JavaType::Byte: return {INT8_MIN, INT8_MAX};
    case JavaType::Char: return {0, UINT16_MAX};
    case JavaType::Short: return {INT16_MIN, INT16_MAX};
    default: return {};
  }
}

Range ofProduct(Range left, Range right) {
  const auto [low, high] = std::minmax(
      {left.low * right.low, left.low * right.high, left.high * right.low, left.high * right.high});
  return unlessWrapping(low, high);
}

Range ofAnd(Range left, Range right) {
  if (left.isNonNegative() && right.isNonNegative()) return {0, std::min(left.high, right.high)};
  if (left.isNonNegative()) return {0, left.high};
  return right.isNonNegative() ? Range{0, right.high} : Range{};
}

Range ofShift(Op op, Range value, Range count) {
  if (count.low != count.high) return op != Op::Shl && value.isNonNegative() ? Range{0, value.high} : Range{};
  const int64_t bits = count.low & kShiftMask;
  if (op == Op::Shl) return unlessWrapping(value.low << bits, value.high << bits);
  if (op == Op::Shr || value.isNonNegative()) return {value.low >> bits, value.high >> bits};
  return unlessWrapping(0, int64_t{UINT32_MAX} >> bits);
}

Range ofRemainder(Range dividend, Range divisor) {
  const int64_t most = std::max(std::abs(divisor.low), std::abs(divisor.high)) - 1;
  return {dividend.isNonNegative() ? 0 : -most, most};
}

Range ofBinary(Op op, Range left, Range right) {
  switch (op) {
    case Op::Add: return unlessWrapping(left.low + right.low, left.high + right.high);
    case Op::Sub: return unlessWrapping(left.low - right.high, left.high - right.low);
    case Op::Mul: return ofProduct(left, right);
    case Op::And: return ofAnd(left, right);
    case Op::Min: return {std::min(left.low, right.low), std::min(left.high, right.high)};
    case Op::Max: return {std::max(left.low, right.low), std::max(left.high, right.high)};
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return ofShift(op, left, right);
    case Op::JavaRem: return ofRemainder(left, right);
    case Op::JavaDiv: return left.isNonNegative() && right.isNonNegative() ? Range{0, left.high} : Range{};
    default: return {};
  }
}

}  // namespace

Ranges::Ranges(const Graph& graph) : ranges_(graph.nodeCount()) {
  for (const Block* block : graph.blocks) {
    for (const Node* node : *block) {
      if (node->type == Type::Int) ranges_[node->id] = derive(*node);
    }
  }
}

Range Ranges::of(const Node* node) const {
  if (node->is(Op::Constant)) return {node->immediate, node->immediate};
  return node->id < ranges_.size() ? ranges_[node->id] : Range{};
}

void Ranges::set(const Node* node, Range range) {
  if (node->id < ranges_.size()) ranges_[node->id] = range;
}

Range Ranges::derive(const Node& node) const {
  switch (node.op) {
    case Op::ArrayLength: return {0, INT32_MAX};
    case Op::Load:
    case Op::Narrow: return ofStorage(node.access.storage);
    case Op::ZeroExtend: return {0, 1};
    case Op::Compare3: return {-1, 1};
    case Op::BitCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {0, node.input(0)->type == Type::Long ? 64 : 32};
    case Op::Select: return hull(of(node.input(1)), of(node.input(2)));
    case Op::Phi: {
      Range range = of(node.input(0));
      for (const Node* input : node.inputs) {
        range = hull(range, of(input));
      }
      return range;
    }
    default: {
      const bool isBinary = node.inputs.size() == 2 && node.input(0)->type == Type::Int;
      return isBinary ? ofBinary(node.op, of(node.input(0)), of(node.input(1))) : Range{};
    }
  }
}

}  // namespace jkiln::jit
