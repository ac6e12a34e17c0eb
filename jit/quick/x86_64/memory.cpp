#include <elf.h>

#include "jit/quick/x86_64/emitter.h"

// Loads, stores and atomic updates, with the narrowing of references.
namespace jkiln::jit::quick::x86_64 {
namespace {

bool isNarrowReference(const Node& access) {
  return access.access.storage == JavaType::Reference && access.input(0)->type == Type::Ref;
}

Size sizeInMemory(const Node& access) {
  if (access.access.storage != JavaType::Reference)
    return static_cast<Size>(log2Bytes(access.access.storage));
  return isNarrowReference(access) ? Size::Dword : Size::Qword;
}

}  // namespace

Operand Emitter::addressOf(const Node& access) {
  const Register base = registers_.use(access.input(0));
  const Access& how = access.access;
  if (const std::optional<int32_t> index = immediateOf(access.input(1))) {
    const int64_t offset = how.offset + (int64_t{*index} << how.shift);
    if (std::in_range<int32_t>(offset)) return Operand::at(base, static_cast<int32_t>(offset));
  }
  constexpr uint8_t kLargestScale = 3;
  const Register index = registers_.use(access.input(1));
  if (how.shift <= kLargestScale) return Operand::at(base, how.offset, index, how.shift);
  const Register scaled = registers_.temporary(Type::Long);
  copy(Type::Long, scaled, index);
  as_.shiftImmediate(Shift::Left, Size::Qword, scaled, how.shift);
  return Operand::at(base, how.offset, scaled);
}

// Once the operands are in place, and before the result has a register.
std::optional<Label> Emitter::exitOfNullCheck(const Instruction& instruction) {
  if (instruction.nullCheck == nullptr) return std::nullopt;
  return safepoints_.addExit(*instruction.nullCheck);
}

void Emitter::mayFault(std::optional<Label> exit) {
  if (exit) safepoints_.addFault(*exit);
}

// An object's address has zeros in the bits that are rotated out.
void Emitter::narrow(Register to, Register reference) {
  as_.rotateRight(Size::Qword, to, reference, target_.referenceShift);
}

void Emitter::widen(Register bits) {
  if (target_.referenceShift != 0) as_.shiftImmediate(Shift::Left, Size::Qword, bits, target_.referenceShift);
}

void Emitter::emitAddress(const Node& node) {
  const Operand address = addressOf(node);
  as_.loadAddress(Size::Qword, registers_.define(), address);
}

void Emitter::emitLoad(const Instruction& instruction) {
  const Node& node = *instruction.node;
  const Operand address = addressOf(node);
  const std::optional<Label> exit = exitOfNullCheck(instruction);
  const Register result = registers_.define();
  mayFault(exit);
  switch (node.access.storage) {
    case JavaType::Boolean: return as_.extend(Extension::ZeroByte, result, address);
    case JavaType::Byte: return as_.extend(Extension::SignByte, result, address);
    case JavaType::Char: return as_.extend(Extension::ZeroWord, result, address);
    case JavaType::Short: return as_.extend(Extension::SignWord, result, address);
    default: copy(isNarrowReference(node) ? Type::Int : node.type, result, address);
  }
  if (isNarrowReference(node)) widen(result);
}

void Emitter::emitStore(const Instruction& instruction) {
  const Node& node = *instruction.node;
  const Node* value = node.input(2);
  const Size size = sizeInMemory(node);
  const Operand address = addressOf(node);
  const bool isVolatile = node.access.order == Order::Volatile;
  if (!isVolatile && (immediateOf(value) || value->isLowAddress())) {
    mayFault(exitOfNullCheck(instruction));
    as_.storeImmediate(size, address, immediateOf(value).value_or(Assembler::kPlaceholder));
    if (value->isLowAddress()) relocateSymbol(value);
    return;
  }

  Register bits = registers_.use(value);
  if (isNarrowReference(node)) narrow(kScratch, std::exchange(bits, kScratch));
  mayFault(exitOfNullCheck(instruction));
  if (isVolatile) {
    copy(value->type, kScratch, bits);
    as_.exchange(size, address, kScratch);
  } else {
    isFloatRegister(bits) ? as_.storeFloat(size, address, bits) : as_.store(size, address, bits);
  }
}

void Emitter::emitAtomic(const Node& node) {
  const bool compares = node.is(Op::CompareExchange);
  const bool isNarrow = isNarrowReference(node);
  const Size size = sizeInMemory(node);
  if (compares) registers_.claim(kRax);
  const Operand address = addressOf(node);
  const Node* value = node.inputs.back();
  Register bits = registers_.use(value);
  if (isNarrow) narrow(kScratch, std::exchange(bits, kScratch));

  Register result = kRax;
  if (compares) {
    move({Location::in(kRax), registers_.locationOf(node.input(2)), node.type});
    if (isNarrow) narrow(kRax, kRax);
    registers_.defineIn(kRax);
    as_.lock();
    as_.compareAndExchange(size, address, bits);
  } else {
    result = registers_.defineApart();
    copy(node.type, result, bits);
    if (node.is(Op::FetchAdd)) as_.lock();
    node.is(Op::FetchAdd) ? as_.exchangeAndAdd(size, address, result) : as_.exchange(size, address, result);
  }
  if (isNarrow) widen(result);
}

void Emitter::emitCaughtException() {
  const Operand pending = Operand::at(hostMachine().thread(), target_.layout.thread.exception);
  as_.load(Size::Qword, registers_.define(), pending);
  as_.storeImmediate(Size::Qword, pending, 0);
}

}  // namespace jkiln::jit::quick::x86_64
