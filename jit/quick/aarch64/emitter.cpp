#include "jit/quick/aarch64/emitter.h"

#include <elf.h>

// Registers, frames, moves, tests and jumps.
namespace jkiln::jit::quick {
namespace aarch64 {
namespace {

// Those of LLVM's preserve_none, and of AAPCS64.
constexpr std::array kJavaArguments = {x(20), x(21), x(22), x(23), x(24), x(25), x(26), x(27),
                                       x(28), x(0),  x(1),  x(2),  x(3),  x(4),  x(5),  x(6),
                                       x(7),  x(10), x(11), x(12), x(13), x(14), x(9),  x(15)};
constexpr std::array kNativeArguments = {x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7)};
constexpr std::array kFloatArguments = {v(0), v(1), v(2), v(3), v(4), v(5), v(6), v(7)};
// Without x20, which is the thread.
constexpr RegisterSet kCalleeSaved = RegisterSet{x(19)} | RegisterSet::range(x(21), x(28));

constexpr Machine kMachine{.allocatable = {RegisterSet::range(x(0), x(15)) | kCalleeSaved,
                                           RegisterSet::range(v(0), kFloatScratch - 1)},
                           .results = {x(0), v(0)},
                           .framePointer = kFramePointer,
                           .scratch = kScratch,
                           .java = {.arguments = {kJavaArguments, kFloatArguments}},
                           .native = {.arguments = {kNativeArguments, kFloatArguments},
                                      .preserved = kCalleeSaved | RegisterSet::range(v(8), v(15))}};

// FCMP gives NaN the flags C and V, so it counts as "less" and as "higher".
Flag flagOf(Condition condition, bool floats = false) {
  switch (condition) {
    case Condition::Equal: return Flag::Eq;
    case Condition::NotEqual: return Flag::Ne;
    case Condition::Less: return floats ? Flag::Mi : Flag::Lt;
    case Condition::LessOrEqual: return floats ? Flag::Ls : Flag::Le;
    case Condition::Greater: return Flag::Gt;
    case Condition::GreaterOrEqual: return Flag::Ge;
    case Condition::Below: return floats ? Flag::Lt : Flag::Lo;
    case Condition::BelowOrEqual: return floats ? Flag::Le : Flag::Ls;
    case Condition::Above: return Flag::Hi;
    case Condition::AboveOrEqual: return floats ? Flag::Pl : Flag::Hs;
  }
  std::unreachable();
}

Register baseOf(Location location) { return location.kind == Location::Kind::Slot ? kFramePointer : kSp; }

}  // namespace

bool Emitter::isImmediate(Arithmetic operation, const Node* node) {
  return node->is(Op::Constant) && Assembler::takesImmediate(operation, sizeOf(node->type), node->immediate);
}

void Emitter::relocateNext(uint32_t type, Symbol symbol, int64_t addend) {
  buffer_.relocate(buffer_.size(), type, symbol, addend);
}

void Emitter::loadSymbol(Register to, Symbol symbol) {
  relocateNext(R_AARCH64_MOVW_UABS_G1, symbol);
  as_.moveWide(Size::Word, to, 0, 1);
  relocateNext(R_AARCH64_MOVW_UABS_G0_NC, symbol);
  as_.moveKeeping(Size::Word, to, 0, 0);
}

void Emitter::loadConstant(Register to, const Node* node) {
  const Size size = sizeOf(node->type);
  if (node->isLowAddress()) {
    loadSymbol(to, buffer_.symbolOf(*node));
  } else if (node->is(Op::ObjectConstant)) {
    const int64_t offset = int64_t{sizeof(void*)} * buffer_.indexOf(node->objectId());
    relocateNext(R_AARCH64_ADR_PREL_PG_HI21, {Symbol::Kind::Constants}, offset);
    as_.loadPage(to);
    relocateNext(R_AARCH64_LDST64_ABS_LO12_NC, {Symbol::Kind::Constants}, offset);
    as_.transfer(Transfer::Load, size, to, {to});
  } else if (!isFloatRegister(to)) {
    as_.loadImmediate(size, to, node->immediate);
  } else if (Assembler::takesFloatImmediate(size, node->immediate)) {
    as_.loadFloatImmediate(size, to, node->immediate);
  } else {
    if (node->immediate != 0) as_.loadImmediate(size, kConstantScratch, node->immediate);
    as_.move(size, to, node->immediate != 0 ? kConstantScratch : kZero);
  }
}

void Emitter::copy(Type type, Register to, Register from) {
  if (to != from) as_.move(sizeOf(type), to, from);
}

void Emitter::move(const Move& move) {
  as_.keepJumpsInReach();
  const Size size = sizeOf(move.type);
  Register value = move.to.isRegister() ? move.to.reg() : kConstantScratch;
  switch (move.from.kind) {
    case Location::Kind::Immediate: as_.loadImmediate(size, value, move.from.index); break;
    case Location::Kind::Constant: loadConstant(value, move.from.constant); break;
    case Location::Kind::Register: value = move.from.reg(); break;
    default: transfer(Transfer::Load, size, value, {baseOf(move.from), move.from.index});
  }
  if (move.to.isRegister()) return copy(move.type, move.to.reg(), value);
  transfer(Transfer::Store, size, value, {baseOf(move.to), move.to.index});
}

Register Emitter::useOrZero(const Node* node) { return node->isConstant(0) ? kZero : registers_.use(node); }

void Emitter::applyConstant(Arithmetic operation, Size size, Register to, Register left, int64_t value) {
  if (Assembler::takesImmediate(operation, size, value)) {
    return as_.arithmeticImmediate(operation, size, to, left, value);
  }
  as_.loadImmediate(size, kConstantScratch, value);
  as_.arithmetic(operation, size, to, left, kConstantScratch);
}

void Emitter::enterFrame() {
  as_.pushFrame();
  frameSizePlace_ = as_.reserveStack();
  transfer(Transfer::Store, Size::Doubleword, kMachine.thread(), {kFramePointer, kThreadSlot});
}

void Emitter::evaluate(const Test& test, const Instruction& instruction) {
  as_.keepJumpsInReach();
  const Node& node = *test.node;
  zeroTest_.reset();
  if (test.isStoredBool()) {
    zeroTest_ = {Size::Word, registers_.use(&node)};
    flag_ = Flag::Ne;
  } else if (!node.is(Op::Compare)) {
    flag_ = testOverflow(node);
  } else {
    flag_ = isFloating(node.input(0)->type) ? compareFloats(node) : compareIntegers(node, instruction);
  }
  if (test.isNegated) flag_ = !flag_;
}

Flag Emitter::setFlags(const Test& test, const Instruction& instruction) {
  evaluate(test, instruction);
  if (zeroTest_) as_.arithmeticImmediate(Arithmetic::Subs, zeroTest_->size, kZero, zeroTest_->value, 0);
  return flag_;
}

Flag Emitter::compareIntegers(const Node& compare, const Instruction& instruction) {
  const Node* left = compare.input(0);
  const Node* right = compare.input(1);
  // A folded load comes last, for its value waits in a scratch register.
  const bool swaps = right == instruction.foldedLoad || isImmediate(Arithmetic::Subs, left);
  if (swaps) std::swap(left, right);
  const Flag flag = flagOf(swaps ? swapped(compare.condition) : compare.condition);
  const Size size = sizeOf(left->type);
  const Register second = isImmediate(Arithmetic::Subs, right) ? kNoRegister : registers_.use(right);
  const Register first =
      left == instruction.foldedLoad ? loadForComparison(instruction) : registers_.use(left);

  if (second != kNoRegister) {
    as_.arithmetic(Arithmetic::Subs, size, kZero, first, second);
  } else if (right->isConstant(0) && (flag == Flag::Eq || flag == Flag::Ne)) {
    zeroTest_ = {size, first};
  } else {
    as_.arithmeticImmediate(Arithmetic::Subs, size, kZero, first, right->immediate);
  }
  return flag;
}

Flag Emitter::compareFloats(const Node& compare) {
  const Register left = registers_.use(compare.input(0));
  const Register right = registers_.use(compare.input(1));
  as_.compareFloats(sizeOf(compare.input(0)->type), left, right);
  return flagOf(compare.condition, /*floats=*/true);
}

Flag Emitter::testOverflow(const Node& node) {
  const Size size = sizeOf(node.input(0)->type);
  const Register left = registers_.use(node.input(0));
  const Register right = registers_.use(node.input(1));
  if (!node.is(Op::MulOverflows)) {
    as_.arithmetic(node.is(Op::AddOverflows) ? Arithmetic::Adds : Arithmetic::Subs, size, kZero, left, right);
    return Flag::Vs;
  }
  // A product fits if its upper half only repeats the sign of the lower.
  if (size == Size::Word) {
    as_.binary(Binary::Smull, Size::Doubleword, kScratch, left, right);
    as_.compareWithOwnWord(kScratch);
  } else {
    as_.binary(Binary::Mul, size, kScratch, left, right);
    as_.binary(Binary::Smulh, size, kConstantScratch, left, right);
    as_.arithmetic(Arithmetic::Subs, size, kZero, kConstantScratch, kScratch, Shift::Asr, bitsIn(size) - 1);
  }
  return Flag::Ne;
}

void Emitter::jumpIf(bool outcome, Label label) {
  const Flag flag = outcome ? flag_ : !flag_;
  zeroTest_ ? as_.jumpIfZero(flag, zeroTest_->size, zeroTest_->value, label) : as_.jumpIf(flag, label);
}

void Emitter::jump(Label label) {
  as_.keepJumpsInReach();
  as_.jump(label);
}

void Emitter::compareKey(Register key, int32_t constant) {
  as_.keepJumpsInReach();
  applyConstant(Arithmetic::Subs, Size::Word, kZero, key, constant);
}

void Emitter::jumpIfKey(Condition condition, Label label) { as_.jumpIf(flagOf(condition), label); }

void Emitter::jumpByTable(Register key, int32_t lowest, std::span<const Label> labels, Label otherwise) {
  applyConstant(Arithmetic::Sub, Size::Word, kScratch, key, lowest);
  compareKey(kScratch, static_cast<int32_t>(labels.size()));
  as_.jumpIf(Flag::Hs, otherwise);
  as_.jumpByTable(kScratch, kAddressScratch, labels);
}

void Emitter::alignLoop() {
  constexpr uint32_t kFetchBytes = 16;
  as_.align(kFetchBytes);
}

void Emitter::callMethod() {
  as_.keepJumpsInReach();
  transfer(Transfer::Load, Size::Doubleword, kAddressScratch,
           {kMachine.method(), target_.layout.method.entry});
  as_.callIndirect(kAddressScratch);
}

void Emitter::callExternal(std::string_view name) {
  as_.keepJumpsInReach();
  relocateNext(R_AARCH64_CALL26, buffer_.external(name));
  as_.callFar();
}

void Emitter::callExitStub(Label stub) {
  as_.keepJumpsInReach();
  as_.call(stub);
}

// The exit's return address stays in the link register.
void Emitter::beginExitStub(int32_t bytes) {
  if (bytes != 0) as_.arithmeticImmediate(Arithmetic::Sub, Size::Doubleword, kSp, kSp, bytes);
}

void Emitter::endExitStub() {
  relocateNext(R_AARCH64_JUMP26, buffer_.external(kRuntimeEntryName));
  as_.jumpFar();
}

void Emitter::finish(int32_t frameBytes) {
  as_.setStackBytes(frameSizePlace_, frameBytes);
  as_.resolveLabels();
}

}  // namespace aarch64

const Machine& hostMachine() { return aarch64::kMachine; }

std::unique_ptr<CpuEmitter> createEmitter(const EmitterContext& context) {
  return std::make_unique<aarch64::Emitter>(context);
}

}  // namespace jkiln::jit::quick
