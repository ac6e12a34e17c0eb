#include <cmath>
#include <functional>
#include <limits>

#include "interpreter/fusion.h"

// Arithmetic, conversions and comparisons. Integer operations that may overflow use unsigned types, which
// wrap.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

struct FloatRemainder {
  template <typename T>
  T operator()(T left, T right) const {
    return std::fmod(left, right);
  }
};

struct ShiftLeft {
  template <typename T>
  T operator()(T value, unsigned distance) const {
    return value << distance;
  }
};

struct ShiftRight {
  template <typename T>
  T operator()(T value, unsigned distance) const {
    return value >> distance;
  }
};

template <typename T, typename Operation>
JKILN_HANDLER(binary) {
  Slot* left = sp - 2 * kSlots<T>;
  *left = T(Operation()(valueOf<T>(*left), valueOf<T>(sp[-kSlots<T>])));
  JKILN_CONTINUE_AT(pc + 1, sp - kSlots<T>);
}

template <typename T, bool kRemainder>
JKILN_HANDLER(divide) {
  Slot* left = sp - 2 * kSlots<T>;
  const T dividend = valueOf<T>(*left);
  const T divisor = valueOf<T>(sp[-kSlots<T>]);
  if (divisor == 0) JKILN_JUMP_TO(failZeroDivisor);
  if (divisor == -1) {
    // The least value over -1 wraps in Java, and traps on x86-64.
    *left = kRemainder ? 0 : -left->bits;
  } else {
    *left = kRemainder ? dividend % divisor : dividend / divisor;
  }
  JKILN_CONTINUE_AT(pc + 1, sp - kSlots<T>);
}

template <typename T, typename Operation>
JKILN_HANDLER(shift) {
  Slot* value = sp - 1 - kSlots<T>;
  *value = Operation()(valueOf<T>(*value), sp[-1].bits % (8 * sizeof(T)));
  JKILN_CONTINUE_AT(pc + 1, sp - 1);
}

template <typename T>
JKILN_HANDLER(negate) {
  sp[-kSlots<T>] = -valueOf<T>(sp[-kSlots<T>]);
  JKILN_CONTINUE_AT(pc + 1, sp);
}

template <typename To, typename From>
To converted(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    // JVMS 2.8.3: NaN is zero, and what does not fit saturates.
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(value);
}

template <typename From, typename To>
JKILN_HANDLER(convert) {
  Slot* value = sp - kSlots<From>;
  *value = converted<To>(valueOf<From>(*value));
  JKILN_CONTINUE_AT(pc + 1, value + kSlots<To>);
}

template <typename T, int kUnordered>
JKILN_HANDLER(compare) {
  Slot* result = sp - 2 * kSlots<T>;
  const T left = valueOf<T>(*result);
  const T right = valueOf<T>(sp[-kSlots<T>]);
  const bool isOrdered = left <= right || left > right;
  *result = isOrdered ? static_cast<int>(left > right) - static_cast<int>(left < right) : kUnordered;
  JKILN_CONTINUE_AT(pc + 1, result + 1);
}

Handler handlerFor(Op op) {
  switch (op) {
    case Op::IAdd: return binary<uint32_t, std::plus<>>;
    case Op::LAdd: return binary<uint64_t, std::plus<>>;
    case Op::FAdd: return binary<float, std::plus<>>;
    case Op::DAdd: return binary<double, std::plus<>>;
    case Op::ISub: return binary<uint32_t, std::minus<>>;
    case Op::LSub: return binary<uint64_t, std::minus<>>;
    case Op::FSub: return binary<float, std::minus<>>;
    case Op::DSub: return binary<double, std::minus<>>;
    case Op::IMul: return binary<uint32_t, std::multiplies<>>;
    case Op::LMul: return binary<uint64_t, std::multiplies<>>;
    case Op::FMul: return binary<float, std::multiplies<>>;
    case Op::DMul: return binary<double, std::multiplies<>>;
    case Op::IDiv: return divide<int32_t, false>;
    case Op::LDiv: return divide<int64_t, false>;
    case Op::FDiv: return binary<float, std::divides<>>;
    case Op::DDiv: return binary<double, std::divides<>>;
    case Op::IRem: return divide<int32_t, true>;
    case Op::LRem: return divide<int64_t, true>;
    case Op::FRem: return binary<float, FloatRemainder>;
    case Op::DRem: return binary<double, FloatRemainder>;
    case Op::INeg: return negate<uint32_t>;
    case Op::LNeg: return negate<uint64_t>;
    case Op::FNeg: return negate<float>;
    case Op::DNeg: return negate<double>;
    case Op::IShl: return shift<uint32_t, ShiftLeft>;
    case Op::LShl: return shift<uint64_t, ShiftLeft>;
    case Op::IShr: return shift<int32_t, ShiftRight>;
    case Op::LShr: return shift<int64_t, ShiftRight>;
    case Op::IUShr: return shift<uint32_t, ShiftRight>;
    case Op::LUShr: return shift<uint64_t, ShiftRight>;
    case Op::IAnd: return binary<uint32_t, std::bit_and<>>;
    case Op::LAnd: return binary<uint64_t, std::bit_and<>>;
    case Op::IOr: return binary<uint32_t, std::bit_or<>>;
    case Op::LOr: return binary<uint64_t, std::bit_or<>>;
    case Op::IXor: return binary<uint32_t, std::bit_xor<>>;
    case Op::LXor: return binary<uint64_t, std::bit_xor<>>;
    case Op::I2L: return convert<int32_t, int64_t>;
    case Op::I2F: return convert<int32_t, float>;
    case Op::I2D: return convert<int32_t, double>;
    case Op::L2I: return convert<int64_t, int32_t>;
    case Op::L2F: return convert<int64_t, float>;
    case Op::L2D: return convert<int64_t, double>;
    case Op::F2I: return convert<float, int32_t>;
    case Op::F2L: return convert<float, int64_t>;
    case Op::F2D: return convert<float, double>;
    case Op::D2I: return convert<double, int32_t>;
    case Op::D2L: return convert<double, int64_t>;
    case Op::D2F: return convert<double, float>;
    case Op::I2B: return convert<int32_t, int8_t>;
    case Op::I2C: return convert<int32_t, uint16_t>;
    case Op::I2S: return convert<int32_t, int16_t>;
    case Op::LCmp: return compare<int64_t, 0>;
    case Op::FCmpL: return compare<float, -1>;
    case Op::FCmpG: return compare<float, 1>;
    case Op::DCmpL: return compare<double, -1>;
    case Op::DCmpG: return compare<double, 1>;
    default: return nullptr;
  }
}

}  // namespace

std::optional<Cell> decodeArithmetic(const Site& site) {
  const Handler handler = handlerFor(site.instruction.op);
  return handler == nullptr ? std::nullopt : std::optional(encode(handler));
}

std::span<const Fusion> arithmeticFusions() {
  return kFusionsWith<binary<uint32_t, std::plus<>>, binary<uint32_t, std::minus<>>,
                      binary<uint32_t, std::multiplies<>>, binary<uint32_t, std::bit_and<>>,
                      binary<uint32_t, std::bit_or<>>, binary<uint32_t, std::bit_xor<>>,
                      shift<uint32_t, ShiftLeft>, shift<int32_t, ShiftRight>, shift<uint32_t, ShiftRight>>;
}

}  // namespace jkiln::interpreter
