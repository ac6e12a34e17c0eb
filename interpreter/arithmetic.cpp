#include <cmath>
#include <functional>
#include <limits>

#include "interpreter/steps.h"
#include "runtime/base/remainder.h"

// Arithmetic, conversions and comparisons.
namespace jkiln::interpreter {
namespace {

using classfile::Op;

struct FloatRemainder {
  template <typename T>
  T operator()(T left, T right) const {
    return floatingRemainder(left, right);
  }
};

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

enum class Direction : bool { Left, Right };

template <typename T, Direction kDirection>
struct Shift {
  static constexpr ptrdiff_t kLength = 1;
  JKILN_STEP {
    Slot* slot = sp - 1 - kSlots<T>;
    const T value = valueOf<T>(*slot);
    const unsigned distance = sp[-1].bits % (8 * sizeof(T));
    *slot = kDirection == Direction::Left ? value << distance : value >> distance;
    JKILN_FALL_THROUGH(sp - 1);
  }
};

template <typename T>
using AnyShift = AnyOf<Shift<T, Direction::Left>, Shift<T, Direction::Right>,
                       Shift<std::make_signed_t<T>, Direction::Right>>;

template <typename T>
using AnyIntegerOperation = AnyOf<AddOrSubtract<T>, Multiply<T>, Binary<T, std::bit_and<>>,
                                  Binary<T, std::bit_or<>>, Binary<T, std::bit_xor<>>>;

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
struct Convert {
  static constexpr ptrdiff_t kLength = 1;
  JKILN_STEP {
    Slot* value = sp - kSlots<From>;
    *value = converted<To>(valueOf<From>(*value));
    JKILN_FALL_THROUGH(value + kSlots<To>);
  }
};

Handler handlerFor(Op op) {
  switch (op) {
    case Op::IAdd: return unsettled<Binary<uint32_t, std::plus<>>>;
    case Op::LAdd: return unsettled<Binary<uint64_t, std::plus<>>>;
    case Op::FAdd: return unsettled<Binary<float, std::plus<>>>;
    case Op::DAdd: return unsettled<Binary<double, std::plus<>>>;
    case Op::ISub: return unsettled<Binary<uint32_t, std::minus<>>>;
    case Op::LSub: return unsettled<Binary<uint64_t, std::minus<>>>;
    case Op::FSub: return unsettled<Binary<float, std::minus<>>>;
    case Op::DSub: return unsettled<Binary<double, std::minus<>>>;
    case Op::IMul: return unsettled<Binary<uint32_t, std::multiplies<>>>;
    case Op::LMul: return unsettled<Binary<uint64_t, std::multiplies<>>>;
    case Op::FMul: return unsettled<Binary<float, std::multiplies<>>>;
    case Op::DMul: return unsettled<Binary<double, std::multiplies<>>>;
    case Op::IDiv: return divide<int32_t, false>;
    case Op::LDiv: return divide<int64_t, false>;
    case Op::FDiv: return unsettled<Binary<float, std::divides<>>>;
    case Op::DDiv: return unsettled<Binary<double, std::divides<>>>;
    case Op::IRem: return divide<int32_t, true>;
    case Op::LRem: return divide<int64_t, true>;
    case Op::FRem: return unsettled<Binary<float, FloatRemainder>>;
    case Op::DRem: return unsettled<Binary<double, FloatRemainder>>;
    case Op::INeg: return negate<uint32_t>;
    case Op::LNeg: return negate<uint64_t>;
    case Op::FNeg: return negate<float>;
    case Op::DNeg: return negate<double>;
    case Op::IShl: return unsettled<Shift<uint32_t, Direction::Left>>;
    case Op::LShl: return unsettled<Shift<uint64_t, Direction::Left>>;
    case Op::IShr: return unsettled<Shift<int32_t, Direction::Right>>;
    case Op::LShr: return unsettled<Shift<int64_t, Direction::Right>>;
    case Op::IUShr: return unsettled<Shift<uint32_t, Direction::Right>>;
    case Op::LUShr: return unsettled<Shift<uint64_t, Direction::Right>>;
    case Op::IAnd: return unsettled<Binary<uint32_t, std::bit_and<>>>;
    case Op::LAnd: return unsettled<Binary<uint64_t, std::bit_and<>>>;
    case Op::IOr: return unsettled<Binary<uint32_t, std::bit_or<>>>;
    case Op::LOr: return unsettled<Binary<uint64_t, std::bit_or<>>>;
    case Op::IXor: return unsettled<Binary<uint32_t, std::bit_xor<>>>;
    case Op::LXor: return unsettled<Binary<uint64_t, std::bit_xor<>>>;
    case Op::I2L: return unsettled<Convert<int32_t, int64_t>>;
    case Op::I2F: return unsettled<Convert<int32_t, float>>;
    case Op::I2D: return unsettled<Convert<int32_t, double>>;
    case Op::L2I: return unsettled<Convert<int64_t, int32_t>>;
    case Op::L2F: return unsettled<Convert<int64_t, float>>;
    case Op::L2D: return unsettled<Convert<int64_t, double>>;
    case Op::F2I: return unsettled<Convert<float, int32_t>>;
    case Op::F2L: return unsettled<Convert<float, int64_t>>;
    case Op::F2D: return unsettled<Convert<float, double>>;
    case Op::D2I: return unsettled<Convert<double, int32_t>>;
    case Op::D2L: return unsettled<Convert<double, int64_t>>;
    case Op::D2F: return unsettled<Convert<double, float>>;
    case Op::I2B: return unsettled<Convert<int32_t, int8_t>>;
    case Op::I2C: return unsettled<Convert<int32_t, uint16_t>>;
    case Op::I2S: return unsettled<Convert<int32_t, int16_t>>;
    case Op::LCmp: return unsettled<Compare<int64_t, 0>>;
    case Op::FCmpL: return unsettled<Compare<float, -1>>;
    case Op::FCmpG: return unsettled<Compare<float, 1>>;
    case Op::DCmpL: return unsettled<Compare<double, -1>>;
    case Op::DCmpG: return unsettled<Compare<double, 1>>;
    default: return nullptr;
  }
}

}  // namespace

std::optional<Cell> decodeArithmetic(const Site& site) {
  const Handler handler = handlerFor(site.instruction.op);
  return handler == nullptr ? std::nullopt : std::optional(encode(handler));
}

void addArithmeticSequences(Sequences& sequences) {
  using IntOperation = AnyOf<AnyIntegerOperation<uint32_t>, AnyShift<uint32_t>>;
  sequences.add<AnyInt, IntOperation>();
  sequences.add<AnyLoad, AnyPush, IntOperation>();
  sequences.add<IntOperation, AnyStore>();
  sequences.add<AnyLoad, AnyPush, AddOrSubtract<uint32_t>, AnyStore>();
  sequences.add<AnyLoad, GetField<uint32_t>, AddOrSubtract<uint32_t>>();
  sequences.add<AnyInt, Multiply<uint32_t>, AnyLoad, Add<uint32_t>>();
  sequences.add<Multiply<uint32_t>, AddOrSubtract<uint32_t>>();

  using WideOperation = AnyOf<AnyIntegerOperation<uint64_t>, AddOrSubtract<double>, Multiply<double>,
                              Binary<double, std::divides<>>>;
  sequences.add<AnyWide, WideOperation>();
  sequences.add<AnyWideLoad, AnyWideLoad, WideOperation>();
  sequences.add<WideOperation, AnyWideStore>();
  sequences.add<AnyLoad, GetField<uint64_t>, WideOperation>();
  sequences.add<Multiply<double>, AddOrSubtract<double>>();
  sequences.add<AnyWideLoad, Multiply<double>, AddOrSubtract<double>>();
  sequences.add<AnyPush, AnyShift<uint64_t>>();
  sequences.add<AnyWideLoad, AnySmall, AnyShift<uint64_t>>();

  using Widen = Convert<int32_t, int64_t>;
  sequences.add<AnyLoad, Widen>();
  sequences.add<Widen, AnyIntegerOperation<uint64_t>>();
  sequences.add<Widen, PushResolved<3, 2>, Binary<uint64_t, std::bit_and<>>>();
  sequences.add<AnyWideLoad, Convert<int64_t, int32_t>>();

  using FloatOperation = AnyOf<AddOrSubtract<float>, Multiply<float>>;
  sequences.add<AnyLoad, FloatOperation>();
  sequences.add<AnyLoad, AnyLoad, FloatOperation>();
  sequences.add<FloatOperation, AnyStore>();
}

}  // namespace jkiln::interpreter
