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
  if (!call.mayGuess()) return std::nullopt;
  call.require(call.emit.negate(call.emit.add(Overflows, Type::Bool, {first, second})));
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
    {kMath, "fma", "(", apply<Op::Fma>},
    {kMath, "copySign", "(", apply<Op::CopySign>},
    {kMath, "multiplyHigh", "(", apply<Op::MulHigh>},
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
    {kInteger, "bitCount", "(", apply<Op::BitCount>},
    {kInteger, "numberOfLeadingZeros", "(", apply<Op::LeadingZeros>},
    {kInteger, "numberOfTrailingZeros", "(", apply<Op::TrailingZeros>},
    {kInteger, "reverseBytes", "(", apply<Op::ReverseBytes>},
    {kLong, "bitCount", "(", apply<Op::BitCount>},
    {kLong, "numberOfLeadingZeros", "(", apply<Op::LeadingZeros>},
    {kLong, "numberOfTrailingZeros", "(", apply<Op::TrailingZeros>},
    {kLong, "reverseBytes", "(", apply<Op::ReverseBytes>},
    {kFloat, "floatToRawIntBits", "(", apply<Op::Bitcast>},
    {kFloat, "intBitsToFloat", "(", apply<Op::Bitcast>},
    {kFloat, "floatToIntBits", "(", canonicalBits},
    {kDouble, "doubleToRawLongBits", "(", apply<Op::Bitcast>},
    {kDouble, "longBitsToDouble", "(", apply<Op::Bitcast>},
    {kDouble, "doubleToLongBits", "(", canonicalBits},
};

}  // namespace

std::span<const Intrinsic> numberIntrinsics() { return kRows; }

}  // namespace jkiln::jit
