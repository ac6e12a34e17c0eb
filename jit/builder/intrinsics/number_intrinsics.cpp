#include "jit/builder/intrinsics/intrinsics.h"
#include "runtime/abi/elementary_functions.h"

// Arithmetic that the processor does exactly as the library specifies it.
namespace jkiln::jit {
namespace {

using Call = const IntrinsicCall&;

// The operation takes the method's arguments, and gives its result.
template <Op Operation>
Expansion apply(Call call) {
  const Type type = typeOf(classfile::returnType(call.facts.about(call.target).descriptor));
  return call.emit.add(call.graph.newNode(Operation, type, call.arguments));
}

template <Op Operation, Op Overflows>
Expansion exactly(Call call, Node* first, Node* second) {
  Emitter& emit = call.emit;
  Node* fits = emit.negate(emit.add(Overflows, Type::Bool, {first, second}));
  if (call.mayGuess()) {
    call.require(fits);
  } else {
    Emitter::Path overflows = emit.fork(fits, 0.9);
    Emitter::Path usual = emit.suspend();
    emit.resume(std::move(overflows));
    std::vector<Node*> arguments = {call.site.classArgument(call.graph.methodConstant(call.target))};
    arguments.insert(arguments.end(), call.arguments.begin(), call.arguments.end());
    if (!call.site.tryThrowLazily("java/lang/ArithmeticException", RuntimeCall::CatchCall, arguments))
      emit.leaveTo(call.rareCases);
    emit.resume(std::move(usual));
  }
  return call.emit.binary(Operation, first, second);
}

Node* constantLike(Call call, int64_t value) { return call.graph.constant(call[0]->type, value); }

Expansion addExact(Call call) { return exactly<Op::Add, Op::AddOverflows>(call, call[0], call[1]); }
Expansion subtractExact(Call call) { return exactly<Op::Sub, Op::SubOverflows>(call, call[0], call[1]); }
Expansion multiplyExact(Call call) { return exactly<Op::Mul, Op::MulOverflows>(call, call[0], call[1]); }
Expansion negateExact(Call call) {
  return exactly<Op::Sub, Op::SubOverflows>(call, constantLike(call, 0), call[0]);
}

template <int64_t Step>
Expansion stepExact(Call call) {
  return exactly<Op::Add, Op::AddOverflows>(call, call[0], constantLike(call, Step));
}

// Every NaN has the same bits.
Expansion canonicalBits(Call call) {
  const bool isDouble = call[0]->type == Type::Double;
  Node* nan = isDouble ? call.graph.longConstant(0x7ff8'0000'0000'0000) : call.number(0x7fc0'0000);
  Node* bits = call.emit.add(Op::Bitcast, nan->type, {call[0]});
  return call.emit.add(Op::Select, nan->type,
                       {call.emit.compare(Condition::Equal, call[0], call[0]), bits, nan});
}

template <Op Operation>
Expansion moveBits(Call call) {
  return call.isForLlvm() && call.graph.target.features.gathersBits ? apply<Operation>(call) : std::nullopt;
}

template <Op Operation>
Expansion divideUnsigned(Call call) {
  if (!call.isForLlvm() || !call.mayGuess()) return std::nullopt;
  Node* node = call.graph.newNode(Operation, call[0]->type, {call[0], call[1]});
  node->guard = call.require(Condition::NotEqual, call[1], constantLike(call, 0));
  return call.emit.add(node);
}

Expansion unsignedMultiplyHigh(Call call) {
  return call.isForLlvm() ? apply<Op::UnsignedMulHigh>(call) : std::nullopt;
}

// With no branch. The library's two are often unpredictable.
Expansion compareUnsigned(Call call) {
  Emitter& emit = call.emit;
  return emit.binary(Op::Sub, emit.toInt(emit.compare(Condition::Above, call[0], call[1])),
                     emit.toInt(emit.compare(Condition::Below, call[0], call[1])));
}

template <Op Operation, Leaf Otherwise>
Expansion convertHalf(Call call) {
  if (call.isForLlvm() && call.graph.target.features.convertsHalves) return apply<Operation>(call);
  return call.emit.callLeaf(Otherwise, {call[0]});
}

// With no branch, so that a loop of it is vectorized. Adding a half first would round twice.
Expansion round(Call call) {
  if (!call.isForLlvm()) return std::nullopt;
  Emitter& emit = call.emit;
  const Type type = call[0]->type;
  const auto number = [&](float value) {
    return type == Type::Float ? call.graph.floatConstant(value) : call.graph.doubleConstant(value);
  };
  Node* floor = emit.add(Op::Floor, type, {call[0]});
  Node* goesUp = emit.compare(Condition::GreaterOrEqual, emit.binary(Op::Sub, call[0], floor), number(0.5));
  Node* nearest = emit.add(Op::Select, type, {goesUp, emit.binary(Op::Add, floor, number(1)), floor});
  return emit.add(Op::Convert, type == Type::Float ? Type::Int : Type::Long, {nearest});
}

Expansion strictFunction(Call call) {
  const std::vector<std::string>& names = call.graph.target.strictFunctions;
  const auto name = std::ranges::find(names, call.facts.about(call.target).name);
  if (name == names.end()) return std::nullopt;
  const auto function = static_cast<int32_t>(name - names.begin());
  return call.emit.callLeaf(Leaf::StrictFunction, {call.number(function), call[0], call.arguments.back()});
}

Expansion elementaryFunction(Call call) {
  const std::optional<int32_t> function = findElementaryFunction(call.facts.about(call.target).name);
  if (!function) return std::nullopt;
  return call.emit.callLeaf(Leaf::ElementaryFunction,
                            {call.number(*function), call[0], call.arguments.back()});
}

Expansion power(Call call) {
  if (call[1] == call.graph.doubleConstant(2)) return call.emit.binary(Op::Mul, call[0], call[0]);
  return elementaryFunction(call);
}

constexpr std::string_view kMath = "java/lang/Math";
constexpr std::string_view kStrictMath = "java/lang/StrictMath";
constexpr std::string_view kInteger = "java/lang/Integer";
constexpr std::string_view kLong = "java/lang/Long";
constexpr std::string_view kFloat = "java/lang/Float";
constexpr std::string_view kDouble = "java/lang/Double";

constexpr Intrinsic kRows[] = {
    {kMath, "abs", "(", apply<Op::Abs>},
    {kMath, "min", "(", apply<Op::Min>},
    {kMath, "max", "(", apply<Op::Max>},
    {kMath, "sqrt", "(", apply<Op::Sqrt>},
    {kMath, "floor", "(", apply<Op::Floor>},
    {kMath, "ceil", "(", apply<Op::Ceil>},
    {kMath, "rint", "(", apply<Op::Rint>},
    {kMath, "round", "(", round},
    {kMath, "fma", "(", apply<Op::Fma>},
    {kMath, "copySign", "(", apply<Op::CopySign>},
    {kMath, "multiplyHigh", "(", apply<Op::MulHigh>},
    {kMath, "unsignedMultiplyHigh", "(", unsignedMultiplyHigh},
    {kMath, "addExact", "(", addExact},
    {kMath, "subtractExact", "(", subtractExact},
    {kMath, "multiplyExact", "(II)", multiplyExact},
    {kMath, "multiplyExact", "(JJ)", multiplyExact},
    {kMath, "negateExact", "(", negateExact},
    {kMath, "incrementExact", "(", stepExact<1>},
    {kMath, "decrementExact", "(", stepExact<-1>},
    {kMath, "pow", "(", power},
    {kMath, "exp", "(", elementaryFunction},
    {kMath, "log", "(", elementaryFunction},
    {kMath, "sin", "(", elementaryFunction},
    {kMath, "cos", "(", elementaryFunction},
    {kMath, "tan", "(", elementaryFunction},
    {kStrictMath, "sqrt", "(", apply<Op::Sqrt>},
    {kStrictMath, "floor", "(", apply<Op::Floor>},
    {kStrictMath, "ceil", "(", apply<Op::Ceil>},
    {kStrictMath, "rint", "(", apply<Op::Rint>},
    {kStrictMath, "sin", "(", strictFunction},
    {kStrictMath, "cos", "(", strictFunction},
    {kStrictMath, "tan", "(", strictFunction},
    {kStrictMath, "asin", "(", strictFunction},
    {kStrictMath, "acos", "(", strictFunction},
    {kStrictMath, "atan", "(", strictFunction},
    {kStrictMath, "atan2", "(", strictFunction},
    {kStrictMath, "log", "(", strictFunction},
    {kStrictMath, "log10", "(", strictFunction},
    {kStrictMath, "sinh", "(", strictFunction},
    {kStrictMath, "cosh", "(", strictFunction},
    {kStrictMath, "tanh", "(", strictFunction},
    {kStrictMath, "expm1", "(", strictFunction},
    {kStrictMath, "log1p", "(", strictFunction},
    {kStrictMath, "IEEEremainder", "(", strictFunction},
    {kInteger, "compareUnsigned", "(", compareUnsigned},
    {kInteger, "divideUnsigned", "(", divideUnsigned<Op::UnsignedDiv>},
    {kInteger, "remainderUnsigned", "(", divideUnsigned<Op::UnsignedRem>},
    {kInteger, "bitCount", "(", apply<Op::BitCount>},
    {kInteger, "numberOfLeadingZeros", "(", apply<Op::LeadingZeros>},
    {kInteger, "numberOfTrailingZeros", "(", apply<Op::TrailingZeros>},
    {kInteger, "reverseBytes", "(", apply<Op::ReverseBytes>},
    {kInteger, "compress", "(", moveBits<Op::CompressBits>},
    {kInteger, "expand", "(", moveBits<Op::ExpandBits>},
    {kLong, "compress", "(", moveBits<Op::CompressBits>},
    {kLong, "expand", "(", moveBits<Op::ExpandBits>},
    {kLong, "compareUnsigned", "(", compareUnsigned},
    {kLong, "divideUnsigned", "(", divideUnsigned<Op::UnsignedDiv>},
    {kLong, "remainderUnsigned", "(", divideUnsigned<Op::UnsignedRem>},
    {kLong, "bitCount", "(", apply<Op::BitCount>},
    {kLong, "numberOfLeadingZeros", "(", apply<Op::LeadingZeros>},
    {kLong, "numberOfTrailingZeros", "(", apply<Op::TrailingZeros>},
    {kLong, "reverseBytes", "(", apply<Op::ReverseBytes>},
    {kFloat, "floatToRawIntBits", "(", apply<Op::Bitcast>},
    {kFloat, "intBitsToFloat", "(", apply<Op::Bitcast>},
    {kFloat, "floatToFloat16", "(", convertHalf<Op::ToHalf, Leaf::ToHalf>},
    {kFloat, "float16ToFloat", "(", convertHalf<Op::FromHalf, Leaf::FromHalf>},
    {kFloat, "floatToIntBits", "(", canonicalBits},
    {kDouble, "doubleToRawLongBits", "(", apply<Op::Bitcast>},
    {kDouble, "longBitsToDouble", "(", apply<Op::Bitcast>},
    {kDouble, "doubleToLongBits", "(", canonicalBits},
};

}  // namespace

std::span<const Intrinsic> numberIntrinsics() { return kRows; }

}  // namespace jkiln::jit
