#include "jit/quick/aarch64/emitter.h"

// A result may get the register of an operand, so each sequence reads its operands before it writes that.
namespace jkiln::jit::quick::aarch64 {

void Emitter::emit(const Instruction& instruction) {
  as_.keepJumpsInReach();
  const Node& node = *instruction.node;
  switch (node.op) {
    case Op::Load: return emitLoad(instruction);
    case Op::Store: return emitStore(instruction);
    case Op::CompareExchange: return emitCompareExchange(node);
    case Op::Exchange:
    case Op::FetchAdd: return emitUpdate(node);
    case Op::AddressOf: return emitAddress(node);
    case Op::Increment: return emitIncrement(node);
    case Op::CaughtException: return emitCaughtException();
    case Op::Publish: return as_.barrier(Barrier::DmbIsh);
    case Op::Fence:
      return as_.barrier(node.access.order == Order::Acquire ? Barrier::DmbIshld : Barrier::DmbIsh);
    case Op::SpinWait: return as_.barrier(Barrier::Isb);
    case Op::MakeReference: as_.barrier(Barrier::DmbIshst); return emitConversion(node);

    case Op::Select: return emitSelect(instruction);
    case Op::ZeroExtend:
      if (node.input(0)->type != Type::Bool) return emitConversion(node);
      [[fallthrough]];
    case Op::Compare:
    case Op::Not:
    case Op::AddOverflows:
    case Op::SubOverflows:
    case Op::MulOverflows: {
      const Flag flag = setFlags(Test(node.is(Op::ZeroExtend) ? node.input(0) : &node), instruction);
      return as_.select(Select::Csinc, Size::Word, registers_.define(), kZero, kZero, !flag);
    }
    case Op::Convert:
    case Op::Bitcast:
    case Op::Narrow: return emitConversion(node);
    default: return isFloating(node.type) ? emitFloating(node) : emitInteger(node);
  }
}

void Emitter::emitInteger(const Node& node) {
  switch (node.op) {
    case Op::Add: return emitArithmetic(Arithmetic::Add, node);
    case Op::Sub: return emitArithmetic(Arithmetic::Sub, node);
    case Op::And: return emitArithmetic(Arithmetic::And, node);
    case Op::Or: return emitArithmetic(Arithmetic::Orr, node);
    case Op::Xor: return emitArithmetic(Arithmetic::Eor, node);
    case Op::Mul: return emitMultiply(node);
    case Op::Shl: return emitShift(Shift::Lsl, node);
    case Op::Shr: return emitShift(Shift::Asr, node);
    case Op::UShr: return emitShift(Shift::Lsr, node);
    default: return node.inputs.size() == 1 ? emitUnary(node) : emitBinary(node);
  }
}

void Emitter::emitArithmetic(Arithmetic operation, const Node& node) {
  const Size size = sizeOf(node.type);
  const Register left = registers_.use(node.input(0));
  if (node.input(1)->is(Op::Constant)) {
    return applyConstant(operation, size, registers_.define(left), left, node.input(1)->immediate);
  }
  const Register right = registers_.use(node.input(1));
  as_.arithmetic(operation, size, registers_.define(left), left, right);
}

void Emitter::emitMultiply(const Node& node) {
  const Node* constant = node.input(1);
  const uint64_t factor = constant->is(Op::Constant) && constant->immediate > 0 ? constant->immediate : 0;
  if (!std::has_single_bit(factor) && !std::has_single_bit(factor - 1)) return emitBinary(node);
  const Size size = sizeOf(node.type);
  const Register value = registers_.use(node.input(0));
  const Register result = registers_.define(value);
  if (std::has_single_bit(factor)) {
    return as_.shiftImmediate(Shift::Lsl, size, result, value, std::countr_zero(factor));
  }
  as_.arithmetic(Arithmetic::Add, size, result, value, value, Shift::Lsl, std::countr_zero(factor - 1));
}

void Emitter::emitShift(Shift shift, const Node& node) {
  const Size size = sizeOf(node.type);
  const Register value = registers_.use(node.input(0));
  if (node.input(1)->is(Op::Constant)) {
    const unsigned count = node.input(1)->immediate & (bitsIn(size) - 1);
    return as_.shiftImmediate(shift, size, registers_.define(value), value, count);
  }
  const Register count = registers_.use(node.input(1));
  as_.shift(shift, size, registers_.define(value), value, count);
}

void Emitter::emitBinary(const Node& node) {
  const Size size = sizeOf(node.type);
  const Register left = registers_.use(node.input(0));
  const Register right = registers_.use(node.input(1));
  const Register result = registers_.define(left);
  switch (node.op) {
    case Op::Mul: return as_.binary(Binary::Mul, size, result, left, right);
    case Op::MulHigh: return as_.binary(Binary::Smulh, size, result, left, right);
    case Op::Div: return as_.binary(Binary::Sdiv, size, result, left, right);
    case Op::Rem:
      as_.binary(Binary::Sdiv, size, kScratch, left, right);
      return as_.multiplySubtract(size, result, kScratch, right, left);
    case Op::Min:
    case Op::Max:
      as_.arithmetic(Arithmetic::Subs, size, kZero, left, right);
      return as_.select(Select::Csel, size, result, left, right, node.is(Op::Min) ? Flag::Lt : Flag::Gt);
    default: fatal("{} was not lowered", infoOf(node.op).name);
  }
}

void Emitter::emitUnary(const Node& node) {
  const Size size = sizeOf(node.input(0)->type);
  const Register value = registers_.use(node.input(0));
  const Register result = registers_.define(value);
  switch (node.op) {
    case Op::Neg: return as_.arithmetic(Arithmetic::Sub, size, result, kZero, value);
    case Op::Abs:
      as_.arithmeticImmediate(Arithmetic::Subs, size, kZero, value, 0);
      return as_.select(Select::Csneg, size, result, value, value, Flag::Ge);
    case Op::ReverseBytes: return as_.unary(Unary::Rev, size, result, value);
    case Op::LeadingZeros: return as_.unary(Unary::Clz, size, result, value);
    case Op::TrailingZeros:
      as_.unary(Unary::Rbit, size, result, value);
      return as_.unary(Unary::Clz, size, result, result);
    case Op::BitCount:
      as_.move(size, kFloatScratch, value);
      as_.countOnes(kFloatScratch);
      return as_.move(Size::Word, result, kFloatScratch);
    default: fatal("{} was not lowered", infoOf(node.op).name);
  }
}

void Emitter::emitSelect(const Instruction& instruction) {
  const Node& node = *instruction.node;
  const auto use = [&](const Node* input) {
    return isFloating(node.type) ? registers_.use(input) : useOrZero(input);
  };
  const Register ifTrue = use(node.input(1));
  const Register ifFalse = use(node.input(2));
  const Flag flag = setFlags(Test(node.input(0)), instruction);
  as_.select(Select::Csel, sizeOf(node.type), registers_.define(ifFalse), ifTrue, ifFalse, flag);
}

void Emitter::emitFloating(const Node& node) {
  const Size size = sizeOf(node.type);
  std::array<Register, 3> inputs{};
  for (size_t index = 0; index < node.inputs.size(); ++index) {
    inputs[index] = registers_.use(node.input(index));
  }
  const Register result = registers_.define(inputs[0]);
  const auto binary = [&](FloatBinary operation) {
    as_.floatBinary(operation, size, result, inputs[0], inputs[1]);
  };
  const auto unary = [&](FloatUnary operation) { as_.floatUnary(operation, size, result, inputs[0]); };
  switch (node.op) {
    case Op::Add: return binary(FloatBinary::Fadd);
    case Op::Sub: return binary(FloatBinary::Fsub);
    case Op::Mul: return binary(FloatBinary::Fmul);
    case Op::Div: return binary(FloatBinary::Fdiv);
    // These treat NaN and the two zeros as Java does.
    case Op::Min: return binary(FloatBinary::Fmin);
    case Op::Max: return binary(FloatBinary::Fmax);
    case Op::Neg: return unary(FloatUnary::Fneg);
    case Op::Abs: return unary(FloatUnary::Fabs);
    case Op::Sqrt: return unary(FloatUnary::Fsqrt);
    case Op::Floor: return unary(FloatUnary::Frintm);
    case Op::Ceil: return unary(FloatUnary::Frintp);
    case Op::Rint: return unary(FloatUnary::Frintn);
    case Op::Fma: return as_.floatMultiplyAdd(size, result, inputs[0], inputs[1], inputs[2]);
    case Op::CopySign:
      as_.move(size, kConstantScratch, inputs[0]);
      as_.move(size, kScratch, inputs[1]);
      as_.bitfield(Bitfield::Bfm, size, kScratch, kConstantScratch, bitsIn(size) - 1);
      return as_.move(size, result, kScratch);
    default: fatal("{} was not lowered", infoOf(node.op).name);
  }
}

void Emitter::emitConversion(const Node& node) {
  const Type from = node.input(0)->type;
  const Type to = node.type;
  const Register value = registers_.use(node.input(0));
  const Register result = registers_.define(value);
  if (node.is(Op::Narrow)) {
    const JavaType storage = node.access.storage;
    as_.bitfield(storage == JavaType::Char ? Bitfield::Ubfm : Bitfield::Sbfm, Size::Word, result, value,
                 8U << log2Bytes(storage));
  } else if (!node.is(Op::Convert) || from == to) {
    copy(to, result, value);
  } else if (isFloating(from) && isFloating(to)) {
    as_.floatUnary(to == Type::Double ? FloatUnary::FcvtToDouble : FloatUnary::FcvtToSingle, sizeOf(from),
                   result, value);
  } else if (isFloating(from)) {
    // It saturates, and NaN gives zero, as in Java.
    as_.convert(Conversion::Fcvtzs, sizeOf(to), sizeOf(from), result, value);
  } else if (isFloating(to)) {
    as_.convert(Conversion::Scvtf, sizeOf(from), sizeOf(to), result, value);
  } else if (to == Type::Long) {
    as_.bitfield(Bitfield::Sbfm, Size::Doubleword, result, value, bitsIn(Size::Word));
  } else {
    as_.move(Size::Word, result, value);
  }
}

}  // namespace jkiln::jit::quick::aarch64
