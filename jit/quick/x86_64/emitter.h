#pragma once

#include <map>
#include <optional>

#include "jit/quick/cpu_emitter.h"
#include "jit/quick/x86_64/assembler.h"

namespace jkiln::jit::quick::x86_64 {

// Neither is allocated.
inline constexpr Register kScratch = kR10;
inline constexpr Register kFloatScratch = xmm(15);

constexpr Size sizeOf(Type type) { return isWide(type) ? Size::Qword : Size::Dword; }

// Chooses the instructions for each operation. Its members are in the files named below.
class Emitter final : public CpuEmitter {
 public:
  explicit Emitter(const EmitterContext& context)
      : target_(context.target),
        buffer_(context.buffer),
        registers_(context.registers),
        safepoints_(context.safepoints),
        as_(buffer_) {}

  // emitter.cpp
  void move(const Move& move) override;
  void enterFrame() override;
  void leaveFrameAndReturn() override { as_.leaveAndReturn(); }
  void clearUpperHalf(Register reg) override { as_.load(Size::Dword, reg, reg); }
  void evaluate(const Test& test, const Instruction& instruction) override;
  void jumpIf(bool outcome, Label label) override { as_.jumpIf(outcome ? flag_ : !flag_, label); }
  void jump(Label label) override { as_.jump(label); }
  void compareKey(Register key, int32_t constant) override;
  void jumpIfKey(Condition condition, Label label) override;
  void jumpByTable(Register key, int32_t lowest, std::span<const Label> labels, Label otherwise) override;
  void alignLoop() override;
  void trap() override { as_.trap(); }
  void callMethod() override;
  void callExternal(std::string_view name) override;
  void callExitStub(Label stub) override { as_.call(stub); }
  void beginExitStub(int32_t bytes) override;
  void endExitStub() override;
  void finish(int32_t frameBytes) override;

  // arithmetic.cpp
  void emit(const Instruction& instruction) override;

 private:
  struct JumpTable {
    Label start;
    std::vector<Label> targets;
  };

  // emitter.cpp
  static std::optional<int32_t> immediateOf(const Node* node);
  void relocateSymbol(const Node* node);
  void relocateRelative(uint32_t type, Symbol symbol, int64_t offset = 0);
  void loadConstant(Register to, const Node* node);
  void copy(Type type, Register to, Operand from);
  Operand operandOf(const Node* node);
  // For the instruction that has just been emitted with Operand::relativeToCode().
  void referToLiteral(int64_t bits);
  Flag compareIntegers(const Node& compare, const Instruction& instruction);
  Flag compareFloats(const Node& compare);
  Flag testOverflow(const Node& node);

  // arithmetic.cpp
  void emitInteger(const Node& node);
  void emitBinary(Arithmetic operation, const Node& node);
  void emitMultiply(const Node& node);
  void emitWide(const Node& node);
  void emitShift(Shift shift, const Node& node);
  void emitExtreme(Flag takesRight, const Node& node);
  void emitSelect(const Instruction& instruction);
  void emitFloating(const Node& node);
  void emitScalar(Scalar operation, const Node& node);
  void emitFloatExtreme(const Node& node);
  void applyMask(Bitwise operation, Register to, Register from, int64_t mask);
  void emitConversion(const Node& node);
  void emitTruncation(const Node& node);

  // memory.cpp
  Operand addressOf(const Node& access);
  std::optional<Label> exitOfNullCheck(const Instruction& instruction);
  void mayFault(std::optional<Label> exit);
  void emitLoad(const Instruction& instruction);
  void emitStore(const Instruction& instruction);
  void emitAtomic(const Node& node);
  void narrow(Register to, Register reference);
  void widen(Register bits);
  void emitAddress(const Node& node);
  void emitCaughtException();

  const Target& target_;
  CodeBuffer& buffer_;
  RegisterAllocator& registers_;
  Safepoints& safepoints_;
  Assembler as_;
  Flag flag_ = Flag::Equal;  // Set if the last Test is true.
  uint32_t frameSizeOffset_ = 0;
  std::map<int64_t, Label> literals_;
  std::vector<JumpTable> jumpTables_;
};

}  // namespace jkiln::jit::quick::x86_64
