#include "jit/ir/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace jkiln::jit {
namespace {

template <typename T>
std::optional<int64_t> evaluateIntegers(const Node& node) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto a = static_cast<T>(node.input(0)->immediate);
  const auto b = static_cast<T>(node.inputs.back()->immediate);
  const auto ua = static_cast<Unsigned>(a);
  const auto ub = static_cast<Unsigned>(b);
  const unsigned count = ub % std::numeric_limits<Unsigned>::digits;
  T ignored = 0;
  switch (node.op) {
    case Op::Add: return static_cast<T>(ua + ub);
    case Op::Sub: return static_cast<T>(ua - ub);
    case Op::Mul: return static_cast<T>(ua * ub);
    case Op::Div:
    case Op::JavaDiv:
      if (b == 0) return std::nullopt;
      return b == -1 ? static_cast<T>(-ua) : a / b;
    case Op::Rem:
    case Op::JavaRem:
      if (b == 0) return std::nullopt;
      return b == -1 ? 0 : a % b;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return static_cast<T>(ua << count);
    case Op::Shr: return a >> count;
    case Op::UShr: return static_cast<T>(ua >> count);
    case Op::Neg: return static_cast<T>(-ua);
    case Op::Abs: return a < 0 ? static_cast<T>(-ua) : a;
    case Op::ReverseBytes: return std::byteswap(a);
    case Op::BitCount: return std::popcount(ua);
    case Op::LeadingZeros: return std::countl_zero(ua);
    case Op::TrailingZeros: return std::countr_zero(ua);
    case Op::ZeroExtend: return static_cast<int64_t>(ua);
    case Op::Not: return a == 0;
    case Op::Compare: return holds(node.condition, a, b);
    case Op::Compare3: return (a > b) - (a < b);
    case Op::AddOverflows: return __builtin_add_overflow(a, b, &ignored);
    case Op::SubOverflows: return __builtin_sub_overflow(a, b, &ignored);
    case Op::MulOverflows: return __builtin_mul_overflow(a, b, &ignored);
    default: return std::nullopt;
  }
}

int64_t bitsOf(float value) { return std::bit_cast<int32_t>(value); }
int64_t bitsOf(double value) { return std::bit_cast<int64_t>(value); }

template <typename T>
std::optional<int64_t> evaluateFloats(const Node& node, T a, T b) {
  const bool isUnordered = std::isunordered(a, b);
  const int order = (a > b) - (a < b);
  switch (node.op) {
    case Op::Add: return bitsOf(a + b);
    case Op::Sub: return bitsOf(a - b);
    case Op::Mul: return bitsOf(a * b);
    case Op::Div: return bitsOf(a / b);
    case Op::Neg: return bitsOf(-a);
    case Op::Compare3: return isUnordered ? node.immediate : order;
    case Op::Compare:
      if (isUnordered) return node.condition == Condition::NotEqual || node.condition >= Condition::Below;
      return holds(node.condition, order + 1, 1);
    default: return std::nullopt;
  }
}

// JLS 5.1.3.
template <typename Integer, typename T>
int64_t saturate(T value) {
  using Limits = std::numeric_limits<Integer>;
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return 0;
    if (value <= static_cast<T>(Limits::min())) return Limits::min();
    if (value >= static_cast<T>(Limits::max())) return Limits::max();
  }
  return static_cast<Integer>(value);
}

template <typename T>
int64_t convert(T value, Type to) {
  if (to == Type::Float) return bitsOf(static_cast<float>(value));
  if (to == Type::Double) return bitsOf(static_cast<double>(value));
  return to == Type::Int ? saturate<int32_t>(value) : saturate<int64_t>(value);
}

int64_t narrow(int64_t value, JavaType to) {
  if (to == JavaType::Byte) return static_cast<int8_t>(value);
  return to == JavaType::Char ? int64_t{static_cast<uint16_t>(value)} : static_cast<int16_t>(value);
}

}  // namespace

bool holds(Condition condition, int64_t left, int64_t right) {
  const auto unsignedLeft = static_cast<uint64_t>(left);
  const auto unsignedRight = static_cast<uint64_t>(right);
  switch (condition) {
    case Condition::Equal: return left == right;
    case Condition::NotEqual: return left != right;
    case Condition::Less: return left < right;
    case Condition::LessOrEqual: return left <= right;
    case Condition::Greater: return left > right;
    case Condition::GreaterOrEqual: return left >= right;
    case Condition::Below: return unsignedLeft < unsignedRight;
    case Condition::BelowOrEqual: return unsignedLeft <= unsignedRight;
    case Condition::Above: return unsignedLeft > unsignedRight;
    case Condition::AboveOrEqual: return unsignedLeft >= unsignedRight;
  }
  return false;
}

std::optional<int64_t> evaluate(const Node& node) {
  const Node* first = node.input(0);
  const Node* last = node.inputs.back();
  if (node.is(Op::Bitcast)) return first->immediate;
  if (node.is(Op::Narrow)) return narrow(first->immediate, node.access.storage);
  if (node.is(Op::Convert)) {
    if (first->type == Type::Float) return convert(first->asFloat(), node.type);
    if (first->type == Type::Double) return convert(first->asDouble(), node.type);
    return convert(first->immediate, node.type);
  }
  switch (first->type) {
    case Type::Float: return evaluateFloats(node, first->asFloat(), last->asFloat());
    case Type::Double: return evaluateFloats(node, first->asDouble(), last->asDouble());
    case Type::Long: return evaluateIntegers<int64_t>(node);
    default: return evaluateIntegers<int32_t>(node);
  }
}

}  // namespace jkiln::jit
