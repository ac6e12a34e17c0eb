#include "jit/quick/x86_64/emitter.h"

// A result may get the register of an operand, so each sequence reads its operands before it writes that.
namespace jkiln::jit::quick::x86_64 {
namespace {

int64_t signBitOf(Type type) { return type == Type::Double ? INT64_MIN : int64_t{1} << 31U; }

Register registerIn(Operand operand) { return operand.isRegister() ? operand.base : kNoRegister; }

}  // namespace

void Emitter::emit(const Instruction& instruction) {
  const Node& node = *instruction.node;
  switch (node.op) {
    case Op::Load: return emitLoad(instruction);
    case Op::Store: return emitStore(instruction);
    case Op::CompareExchange:
    case Op::Exchange:
    case Op::FetchAdd: return emitAtomic(node);
    case Op::AddressOf: return emitAddress(node);
    case Op::Increment: return as_.arithmeticImmediate(Arithmetic::Add, Size::Dword, addressOf(node), 1);
    case Op::CaughtException: return emitCaughtException();
    // The processor reorders nothing but a load ahead of a store.
    case Op::Publish: return;
    case Op::Fence:
      if (node.access.order != Order::Volatile) return;
      as_.lock();
      return as_.arithmeticImmediate(Arithmetic::Or, Size::Dword, Operand::at(kRsp, -kSlotBytes), 0);
    case Op::SpinWait: return as_.pause();

    case Op::Select: return emitSelect(instruction);
    case Op::ZeroExtend:
      if (node.input(0)->type != Type::Bool) return emitConversion(node);
      [[fallthrough]];
    case Op::Compare:
    case Op::Not:
    case Op::AddOverflows:
    case Op::SubOverflows:
    case Op::MulOverflows: {
      evaluate(Test(node.is(Op::ZeroExtend) ? node.input(0) : &node), instruction);
      const Register result = registers_.define();
      as_.setIf(flag_, result);
      return as_.extend(Extension::ZeroByte, result, result);
    }
    case Op::MakeReference:
    case Op::Convert:
    case Op::Bitcast:
    case Op::Narrow: return emitConversion(node);
    default: return isFloating(node.type) ? emitFloating(node) : emitInteger(node);
  }
}

void Emitter::emitInteger(const Node& node) {
  switch (node.op) {
    case Op::Add: return emitBinary(Arithmetic::Add, node);
    case Op::Sub: return emitBinary(Arithmetic::Sub, node);
    case Op::And: return emitBinary(Arithmetic::And, node);
    case Op::Or: return emitBinary(Arithmetic::Or, node);
    case Op::Xor: return emitBinary(Arithmetic::Xor, node);
    case Op::Mul: return emitMultiply(node);
    case Op::Div:
    case Op::Rem:
    case Op::MulHigh: return emitWide(node);
    case Op::Shl: return emitShift(Shift::Left, node);
    case Op::Shr: return emitShift(Shift::RightArithmetic, node);
    case Op::UShr: return emitShift(Shift::RightLogical, node);
    case Op::Min: return emitExtreme(Flag::Greater, node);
    case Op::Max: return emitExtreme(Flag::Less, node);
    default: break;
  }

  const Size size = sizeOf(node.input(0)->type);
  const Register value = registers_.use(node.input(0));
  const Register result = node.is(Op::Abs) ? registers_.defineApart() : registers_.define(value);
  switch (node.op) {
    case Op::BitCount: return as_.count(Count::Ones, size, result, value);
    case Op::LeadingZeros: return as_.count(Count::LeadingZeros, size, result, value);
    case Op::TrailingZeros: return as_.count(Count::TrailingZeros, size, result, value);
    case Op::ReverseBytes: copy(node.type, result, value); return as_.swapBytes(size, result);
    case Op::Neg:
    case Op::Abs:
      copy(node.type, result, value);
      as_.unary(Unary::Neg, size, result);
      if (node.is(Op::Abs)) as_.moveIf(Flag::Sign, size, result, value);
      return;
    default: fatal("{} was not lowered", infoOf(node.op).name);
  }
}

void Emitter::emitBinary(Arithmetic operation, const Node& node) {
  const Size size = sizeOf(node.type);
  const Register left = registers_.use(node.input(0));
  if (const std::optional<int32_t> value = immediateOf(node.input(1))) {
    const Register result = registers_.define(left);
    if (operation == Arithmetic::Add && result != left) {
      return as_.loadAddress(size, result, Operand::at(left, *value));
    }
    if (operation == Arithmetic::And && *value == UINT8_MAX)
      return as_.extend(Extension::ZeroByte, result, left);
    copy(node.type, result, left);
    return as_.arithmeticImmediate(operation, size, result, *value);
  }

  const Operand right = operandOf(node.input(1));
  const Register result = registers_.define(left);
  if (result == left) return as_.arithmetic(operation, size, result, right);
  if (right.is(result)) {
    if (operation == Arithmetic::Sub) as_.unary(Unary::Neg, size, result);
    return as_.arithmetic(operation == Arithmetic::Sub ? Arithmetic::Add : operation, size, result, left);
  }
  if (operation == Arithmetic::Add && right.isRegister()) {
    return as_.loadAddress(size, result, Operand::at(left, 0, right.base));
  }
  copy(node.type, result, left);
  as_.arithmetic(operation, size, result, right);
}

void Emitter::emitMultiply(const Node& node) {
  const Size size = sizeOf(node.type);
  const Register left = registers_.use(node.input(0));
  if (const std::optional<int32_t> value = immediateOf(node.input(1))) {
    const Register result = registers_.define(left);
    const auto factor = static_cast<uint32_t>(*value);
    if (factor == 2 || factor == 3 || factor == 5 || factor == 9) {
      return as_.loadAddress(size, result, Operand::at(left, 0, left, std::countr_zero(factor - 1)));
    }
    if (*value <= 0 || !std::has_single_bit(factor)) return as_.multiplyImmediate(size, result, left, *value);
    copy(node.type, result, left);
    return as_.shiftImmediate(Shift::Left, size, result, std::countr_zero(factor));
  }
  const Operand right = operandOf(node.input(1));
  const Register result = registers_.define(left);
  if (right.is(result)) return as_.multiply(size, result, left);
  copy(node.type, result, left);
  as_.multiply(size, result, right);
}

// Those that work on rdx:rax.
void Emitter::emitWide(const Node& node) {
  const Size size = sizeOf(node.type);
  registers_.claim(kRax);
  registers_.claim(kRdx);
  const Operand right = operandOf(node.input(1));
  move({Location::in(kRax), registers_.locationOf(node.input(0)), node.type});
  if (!node.is(Op::MulHigh)) as_.signExtendRaxIntoRdx(size);
  as_.unary(node.is(Op::MulHigh) ? Unary::MultiplyWide : Unary::Divide, size, right);
  registers_.defineIn(node.is(Op::Div) ? kRax : kRdx);
}

void Emitter::emitShift(Shift shift, const Node& node) {
  const Size size = sizeOf(node.type);
  const Operand value = operandOf(node.input(0));
  if (const std::optional<int32_t> count = immediateOf(node.input(1))) {
    const Register result = registers_.define(registerIn(value));
    copy(node.type, result, value);
    return as_.shiftImmediate(shift, size, result, *count & (size == Size::Qword ? 63 : 31));
  }
  const Register count = registers_.use(node.input(1));
  as_.shift(shift, size, registers_.define(), value, count);
}

void Emitter::emitExtreme(Flag takesRight, const Node& node) {
  Register left = registers_.use(node.input(0));
  Register right = registers_.use(node.input(1));
  const Register result = registers_.define(left);
  if (result == right) std::swap(left, right);
  copy(node.type, result, left);
  as_.arithmetic(Arithmetic::Cmp, sizeOf(node.type), result, right);
  as_.moveIf(takesRight, sizeOf(node.type), result, right);
}

void Emitter::emitSelect(const Instruction& instruction) {
  const Node& node = *instruction.node;
  Register ifTrue = registers_.use(node.input(1));
  Register ifFalse = registers_.use(node.input(2));
  evaluate(Test(node.input(0)), instruction);
  const Register result = registers_.define(ifFalse);
  const Flag flag = result == ifTrue ? !flag_ : flag_;
  if (result == ifTrue) std::swap(ifTrue, ifFalse);
  copy(node.type, result, ifFalse);
  if (!isFloating(node.type)) return as_.moveIf(flag, sizeOf(node.type), result, ifTrue);
  const uint32_t keeps = as_.skipIf(!flag);
  copy(node.type, result, ifTrue);
  as_.land(keeps);
}

void Emitter::applyMask(Bitwise operation, Register to, Register from, int64_t mask) {
  as_.bitwise(operation, to, from, Operand::relativeToCode());
  referToLiteral(mask);
}

void Emitter::emitFloating(const Node& node) {
  switch (node.op) {
    case Op::Add: return emitScalar(Scalar::Add, node);
    case Op::Sub: return emitScalar(Scalar::Sub, node);
    case Op::Mul: return emitScalar(Scalar::Mul, node);
    case Op::Div: return emitScalar(Scalar::Div, node);
    case Op::Min:
    case Op::Max: return emitFloatExtreme(node);
    default: break;
  }

  const Size size = sizeOf(node.type);
  const int64_t sign = signBitOf(node.type);
  std::array<Register, 3> inputs{};
  for (size_t index = 0; index < node.inputs.size(); ++index) {
    inputs[index] = registers_.use(node.input(index));
  }
  const Register result = registers_.define(inputs[node.inputs.size() - 1]);
  switch (node.op) {
    case Op::Neg: return applyMask(Bitwise::Xor, result, inputs[0], sign);
    case Op::Abs: return applyMask(Bitwise::And, result, inputs[0], ~sign);
    case Op::Sqrt: return as_.scalar(Scalar::Sqrt, size, result, inputs[0], inputs[0]);
    case Op::Floor: return as_.round(Rounding::Down, size, result, inputs[0]);
    case Op::Ceil: return as_.round(Rounding::Up, size, result, inputs[0]);
    case Op::Rint: return as_.round(Rounding::Nearest, size, result, inputs[0]);
    case Op::CopySign:
      applyMask(Bitwise::And, kFloatScratch, inputs[1], sign);
      applyMask(Bitwise::And, result, inputs[0], ~sign);
      return as_.bitwise(Bitwise::Or, result, result, kFloatScratch);
    case Op::Fma: {
      const Register sum = result == inputs[2] ? result : kFloatScratch;
      copy(node.type, sum, inputs[2]);
      as_.multiplyAdd(size, sum, inputs[0], inputs[1]);
      return copy(node.type, result, sum);
    }
    default: fatal("{} was not lowered", infoOf(node.op).name);
  }
}

void Emitter::emitScalar(Scalar operation, const Node& node) {
  const Register left = registers_.use(node.input(0));
  const bool isLiteral = node.input(1)->is(Op::Constant);
  const Operand right = isLiteral ? Operand::relativeToCode() : operandOf(node.input(1));
  as_.scalar(operation, sizeOf(node.type), registers_.define(left), left, right);
  if (isLiteral) referToLiteral(node.input(1)->immediate);
}

// The processor's own minimum and maximum get NaN and the two zeros wrong.
void Emitter::emitFloatExtreme(const Node& node) {
  const Size size = sizeOf(node.type);
  const Register left = registers_.use(node.input(0));
  const Register right = registers_.use(node.input(1));
  const Register result = registers_.define(left);
  as_.compareFloats(size, left, right);
  const uint32_t differ = as_.skipIf(Flag::NotEqual);
  const uint32_t unordered = as_.skipIf(Flag::Parity);
  as_.bitwise(node.is(Op::Min) ? Bitwise::Or : Bitwise::And, result, left, right);
  const uint32_t wereEqual = as_.skip();
  as_.land(unordered);
  as_.scalar(Scalar::Add, size, result, left, right);
  const uint32_t wereUnordered = as_.skip();
  as_.land(differ);
  as_.scalar(node.is(Op::Min) ? Scalar::Min : Scalar::Max, size, result, left, right);
  as_.land(wereEqual);
  as_.land(wereUnordered);
}

void Emitter::emitConversion(const Node& node) {
  const Type from = node.input(0)->type;
  if (node.is(Op::Convert) && isFloating(from) && !isFloating(node.type)) return emitTruncation(node);
  const Register value = registers_.use(node.input(0));
  const Register result = registers_.define(value);
  if (node.is(Op::Narrow)) {
    const Extension word = node.access.storage == JavaType::Char ? Extension::ZeroWord : Extension::SignWord;
    as_.extend(node.access.storage == JavaType::Byte ? Extension::SignByte : word, result, value);
  } else if (!node.is(Op::Convert) || from == node.type) {
    copy(node.type, result, value);
  } else if (isFloating(from)) {
    as_.scalar(Scalar::ToOtherSize, sizeOf(from), result, value, value);
  } else if (isFloating(node.type)) {
    // The conversion would otherwise wait for the register's old value.
    as_.bitwise(Bitwise::Xor, result, result, result);
    as_.integerToFloat(sizeOf(node.type), sizeOf(from), result, value);
  } else {
    node.type == Type::Long ? as_.signExtendDword(result, value) : as_.load(Size::Dword, result, value);
  }
}

// The processor gives the least integer for whatever does not fit. That alone overflows when 1 is taken off.
void Emitter::emitTruncation(const Node& node) {
  const Size size = sizeOf(node.type);
  const Size floatSize = sizeOf(node.input(0)->type);
  const Register value = registers_.use(node.input(0));
  const Register result = registers_.define();
  as_.truncateFloat(size, floatSize, result, value);
  as_.arithmeticImmediate(Arithmetic::Cmp, size, result, 1);
  const uint32_t fits = as_.skipIf(Flag::NoOverflow);
  as_.bitwise(Bitwise::Xor, kFloatScratch, kFloatScratch, kFloatScratch);
  as_.compareFloats(floatSize, kFloatScratch, value);
  const uint32_t isNegative = as_.skipIf(Flag::Above);
  as_.unary(Unary::Not, size, result);
  const uint32_t isPositive = as_.skipIf(Flag::NoParity);
  as_.arithmetic(Arithmetic::Xor, Size::Dword, result, result);
  for (const uint32_t skip : {fits, isNegative, isPositive}) {
    as_.land(skip);
  }
}

}  // namespace jkiln::jit::quick::x86_64
