#include "jit/quick/x86_64/emitter.h"

#include <elf.h>

// Registers, frames, moves, tests and jumps.
namespace jkiln::jit::quick {
namespace x86_64 {
namespace {

constexpr uint32_t kFieldBytes = 4;

// Those of LLVM's preserve_none, and of the System V ABI.
constexpr std::array kJavaArguments = {kR12, kR13, kR14, kR15, kRdi, kRsi, kRdx, kRcx, kR8, kR9, kR11, kRax};
constexpr std::array kNativeArguments = {kRdi, kRsi, kRdx, kRcx, kR8, kR9};
constexpr std::array kFloatArguments = {xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)};

constexpr Machine kMachine{
    .allocatable = {RegisterSet::range(kRax, kR15) - RegisterSet{kRsp, kRbp, kScratch, kR12},
                    RegisterSet::range(xmm(0), kFloatScratch - 1)},
    .results = {kRax, xmm(0)},
    .framePointer = kRbp,
    .scratch = kScratch,
    .java = {.arguments = {kJavaArguments, kFloatArguments}},
    .native = {.arguments = {kNativeArguments, kFloatArguments}, .preserved = {kRbx, kR13, kR14, kR15}}};

Flag flagOf(Condition condition) {
  switch (condition) {
    case Condition::Equal: return Flag::Equal;
    case Condition::NotEqual: return Flag::NotEqual;
    case Condition::Less: return Flag::Less;
    case Condition::LessOrEqual: return Flag::LessOrEqual;
    case Condition::Greater: return Flag::Greater;
    case Condition::GreaterOrEqual: return Flag::GreaterOrEqual;
    case Condition::Below: return Flag::Below;
    case Condition::BelowOrEqual: return Flag::BelowOrEqual;
    case Condition::Above: return Flag::Above;
    case Condition::AboveOrEqual: return Flag::AboveOrEqual;
  }
  std::unreachable();
}

Operand operandAt(Location location) {
  if (location.isRegister()) return location.reg();
  return Operand::at(location.kind == Location::Kind::Slot ? kRbp : kRsp, location.index);
}

}  // namespace

std::optional<int32_t> Emitter::immediateOf(const Node* node) {
  if (!node->is(Op::Constant)) return std::nullopt;
  if (isWide(node->type) && !std::in_range<int32_t>(node->immediate)) return std::nullopt;
  return node->asInt();
}

void Emitter::relocateSymbol(const Node* node) {
  buffer_.relocate(buffer_.size() - kFieldBytes, R_X86_64_32, buffer_.symbolOf(*node));
}

void Emitter::relocateRelative(uint32_t type, Symbol symbol, int64_t offset) {
  buffer_.relocate(buffer_.size() - kFieldBytes, type, symbol, offset - kFieldBytes);
}

void Emitter::referToLiteral(int64_t bits) {
  const auto [entry, isNew] = literals_.try_emplace(bits);
  if (isNew) entry->second = buffer_.newLabel();
  as_.referTo(entry->second);
}

void Emitter::loadConstant(Register to, const Node* node) {
  if (node->isLowAddress()) {
    as_.loadImmediate(to, Assembler::kPlaceholder);
    relocateSymbol(node);
  } else if (node->is(Op::ObjectConstant)) {
    as_.load(Size::Qword, to, Operand::relativeToCode());
    relocateRelative(R_X86_64_PC32, {Symbol::Kind::Constants},
                     int64_t{sizeof(void*)} * buffer_.indexOf(node->objectId()));
  } else if (node->immediate == 0) {
    isFloatRegister(to) ? as_.bitwise(Bitwise::Xor, to, to, to)
                        : as_.arithmetic(Arithmetic::Xor, Size::Dword, to, to);
  } else if (isFloatRegister(to)) {
    as_.loadFloat(sizeOf(node->type), to, Operand::relativeToCode());
    referToLiteral(node->immediate);
  } else {
    as_.loadImmediate(to, isWide(node->type) ? node->immediate : static_cast<uint32_t>(node->immediate));
  }
}

void Emitter::copy(Type type, Register to, Operand from) {
  const Size size = sizeOf(type);
  if (from.is(to)) return;
  if (!from.isRegister())
    return isFloatRegister(to) ? as_.loadFloat(size, to, from) : as_.load(size, to, from);
  if (isFloatRegister(from.base)) {
    return isFloatRegister(to) ? as_.moveFloat(to, from.base) : as_.moveFromFloat(size, to, from.base);
  }
  isFloatRegister(to) ? as_.moveToFloat(size, to, from.base) : as_.load(size, to, from);
}

void Emitter::move(const Move& move) {
  const Size size = sizeOf(move.type);
  const Operand to = operandAt(move.to);
  if (move.from.kind == Location::Kind::Immediate) return as_.loadImmediate(move.to.reg(), move.from.index);
  if (const Node* constant = move.from.constant) {
    if (to.isRegister()) return loadConstant(to.base, constant);
    if (const std::optional<int32_t> value = immediateOf(constant))
      return as_.storeImmediate(size, to, *value);
    loadConstant(kScratch, constant);
    return as_.store(size, to, kScratch);
  }
  if (to.isRegister()) return copy(move.type, to.base, operandAt(move.from));
  const Register from = move.from.isRegister() ? move.from.reg() : kFloatScratch;
  copy(move.type, from, operandAt(move.from));
  isFloatRegister(from) ? as_.storeFloat(size, to, from) : as_.store(size, to, from);
}

Operand Emitter::operandOf(const Node* node) { return operandAt(registers_.useAnywhere(node)); }

void Emitter::enterFrame() {
  static_assert(kThreadSlot == -kSlotBytes);
  as_.push(kRbp);
  as_.load(Size::Qword, kRbp, kRsp);
  as_.push(kMachine.thread());
  as_.arithmeticImmediate(Arithmetic::Sub, Size::Qword, kRsp, Assembler::kPlaceholder);
  frameSizeOffset_ = buffer_.size() - kFieldBytes;
}

void Emitter::evaluate(const Test& test, const Instruction& instruction) {
  const Node& node = *test.node;
  if (test.isStoredBool()) {
    const Register value = registers_.use(&node);
    as_.test(Size::Dword, value, value);
    flag_ = Flag::NotEqual;
  } else if (!node.is(Op::Compare)) {
    flag_ = testOverflow(node);
  } else {
    flag_ = isFloating(node.input(0)->type) ? compareFloats(node) : compareIntegers(node, instruction);
  }
  if (test.isNegated) flag_ = !flag_;
}

Flag Emitter::compareIntegers(const Node& compare, const Instruction& instruction) {
  const auto isImmediate = [](const Node* node) { return node->isLowAddress() || immediateOf(node); };
  const Node* left = compare.input(0);
  const Node* right = compare.input(1);
  // An immediate must be on the right, and otherwise memory is.
  const bool swaps = !isImmediate(right) && (isImmediate(left) || left == instruction.foldedLoad);
  if (swaps) std::swap(left, right);
  const Size size = sizeOf(left->type);
  const auto placeOf = [&](const Node* node) {
    return node == instruction.foldedLoad ? addressOf(*node) : operandOf(node);
  };

  if (!isImmediate(right)) {
    const Register first = registers_.use(left);
    const Operand second = placeOf(right);
    mayFault(exitOfNullCheck(instruction));
    as_.arithmetic(Arithmetic::Cmp, size, first, second);
  } else if (const Operand first = placeOf(left); first.isRegister() && right->isConstant(0)) {
    as_.test(size, first.base, first.base);
  } else {
    mayFault(exitOfNullCheck(instruction));
    as_.arithmeticImmediate(Arithmetic::Cmp, size, first,
                            immediateOf(right).value_or(Assembler::kPlaceholder));
    if (right->isLowAddress()) relocateSymbol(right);
  }
  return flagOf(swaps ? swapped(compare.condition) : compare.condition);
}

// NaN sets the flags as "below" and "equal" both do.
Flag Emitter::compareFloats(const Node& compare) {
  using enum Condition;
  const Size size = sizeOf(compare.input(0)->type);
  Condition condition = compare.condition;
  const bool swaps =
      condition == Less || condition == LessOrEqual || condition == Above || condition == AboveOrEqual;
  if (swaps) condition = swapped(condition);
  const Register left = registers_.use(compare.input(swaps ? 1 : 0));
  const Operand right = operandOf(compare.input(swaps ? 0 : 1));
  if (condition == Equal || condition == NotEqual) {
    as_.maskIfEqual(size, kFloatScratch, left, right);
    as_.moveFromFloat(Size::Dword, kScratch, kFloatScratch);
    as_.test(Size::Dword, kScratch, kScratch);
    return !flagOf(condition);
  }
  as_.compareFloats(size, left, right);
  if (condition == Greater) return Flag::Above;
  return condition == GreaterOrEqual ? Flag::AboveOrEqual : flagOf(condition);
}

Flag Emitter::testOverflow(const Node& node) {
  const Type type = node.input(0)->type;
  const Operand left = operandOf(node.input(0));
  const Operand right = operandOf(node.input(1));
  copy(type, kScratch, left);
  if (node.is(Op::MulOverflows)) {
    as_.multiply(sizeOf(type), kScratch, right);
  } else {
    as_.arithmetic(node.is(Op::AddOverflows) ? Arithmetic::Add : Arithmetic::Sub, sizeOf(type), kScratch,
                   right);
  }
  return Flag::Overflow;
}

void Emitter::compareKey(Register key, int32_t constant) {
  as_.arithmeticImmediate(Arithmetic::Cmp, Size::Dword, key, constant);
}

void Emitter::jumpIfKey(Condition condition, Label label) { as_.jumpIf(flagOf(condition), label); }

// A row is the distance from the start of the table. The thread's register is borrowed to hold that.
void Emitter::jumpByTable(Register key, int32_t lowest, std::span<const Label> labels, Label otherwise) {
  as_.loadAddress(Size::Dword, kScratch,
                  Operand::at(key, static_cast<int32_t>(-static_cast<uint32_t>(lowest))));
  compareKey(kScratch, static_cast<int32_t>(labels.size()));
  as_.jumpIf(Flag::AboveOrEqual, otherwise);
  const Register start = kMachine.thread();
  const JumpTable& table =
      jumpTables_.emplace_back(buffer_.newLabel(), std::vector(labels.begin(), labels.end()));
  as_.loadAddress(Size::Qword, start, Operand::relativeToCode());
  as_.referTo(table.start);
  as_.signExtendDword(kScratch, Operand::at(start, 0, kScratch, std::countr_zero(kFieldBytes)));
  as_.arithmetic(Arithmetic::Add, Size::Qword, kScratch, start);
  as_.load(Size::Qword, start, Operand::at(kRbp, kThreadSlot));
  as_.jumpIndirect(kScratch);
}

void Emitter::alignLoop() {
  constexpr uint32_t kFetchBytes = 16;
  as_.align(kFetchBytes);
}

void Emitter::callMethod() { as_.callIndirect(Operand::at(kMachine.method(), target_.layout.method.entry)); }

void Emitter::callExternal(std::string_view name) {
  as_.callFar();
  relocateRelative(R_X86_64_PLT32, buffer_.external(name));
}

void Emitter::beginExitStub(int32_t bytes) {
  as_.pop(kScratch);
  as_.arithmeticImmediate(Arithmetic::Sub, Size::Qword, kRsp, bytes);
}

void Emitter::endExitStub() {
  as_.push(kScratch);
  as_.jumpFar();
  relocateRelative(R_X86_64_PLT32, buffer_.external(kRuntimeEntryName));
}

void Emitter::finish(int32_t frameBytes) {
  buffer_.setWord(frameSizeOffset_, frameBytes - kSlotBytes);
  if (!literals_.empty() || !jumpTables_.empty()) as_.align(sizeof(int64_t));
  for (const auto& [bits, label] : literals_) {
    buffer_.bind(label);
    buffer_.addValue(bits);
  }
  // A mask is read as 16 bytes, of which the last 8 do not matter.
  if (!literals_.empty()) buffer_.addValue<int64_t>(0);
  for (const JumpTable& table : jumpTables_) {
    buffer_.bind(table.start);
    for (const Label target : table.targets) {
      buffer_.addValue(buffer_.offsetOf(target) - buffer_.offsetOf(table.start));
    }
  }
  as_.resolveLabels();
}

}  // namespace x86_64

const Machine& hostMachine() { return x86_64::kMachine; }

std::unique_ptr<CpuEmitter> createEmitter(const EmitterContext& context) {
  return std::make_unique<x86_64::Emitter>(context);
}

}  // namespace jkiln::jit::quick
