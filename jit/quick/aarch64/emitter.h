#pragma once

#include <optional>

#include "jit/quick/aarch64/assembler.h"
#include "jit/quick/cpu_emitter.h"

namespace jkiln::jit::quick::aarch64 {

// None is allocated. A move may destroy all but kScratch, so an address is formed after the allocator's last.
inline constexpr Register kAddressScratch = x(16);
inline constexpr Register kScratch = x(17);
inline constexpr Register kConstantScratch = x(18);
inline constexpr Register kFloatScratch = v(31);

constexpr Size sizeOf(Type type) { return isWide(type) ? Size::Doubleword : Size::Word; }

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
  void leaveFrameAndReturn() override { as_.popFrameAndReturn(); }
  void clearUpperHalf(Register reg) override { as_.move(Size::Word, reg, reg); }
  void evaluate(const Test& test, const Instruction& instruction) override;
  void jumpIf(bool outcome, Label label) override;
  void jump(Label label) override;
  void compareKey(Register key, int32_t constant) override;
  void jumpIfKey(Condition condition, Label label) override;
  void jumpByTable(Register key, int32_t lowest, std::span<const Label> labels, Label otherwise) override;
  void alignLoop() override;
  void trap() override { as_.trap(); }
  void callMethod() override;
  void callExternal(std::string_view name) override;
  void callExitStub(Label stub) override;
  void beginExitStub(int32_t bytes) override;
  void endExitStub() override;
  void finish(int32_t frameBytes) override;

  // arithmetic.cpp
  void emit(const Instruction& instruction) override;

 private:
  // A comparison for equality with zero, which a jump can make itself.
  struct ZeroTest {
    Size size;
    Register value;
  };
  // base + offset + (index << shift), which need not fit an instruction.
  struct Place {
    Register base;
    int64_t offset = 0;
    Register index = kNoRegister;
    uint8_t shift = 0;
  };

  // emitter.cpp
  static bool isImmediate(Arithmetic operation, const Node* node);
  void relocateNext(uint32_t type, Symbol symbol, int64_t addend = 0);
  void loadSymbol(Register to, Symbol symbol);
  void loadConstant(Register to, const Node* node);
  void copy(Type type, Register to, Register from);
  // The zero register for a zero of any type. Not every instruction takes that.
  Register useOrZero(const Node* node);
  // The value goes through kConstantScratch if it must.
  void applyConstant(Arithmetic operation, Size size, Register to, Register left, int64_t value);
  // As evaluate, but the result is always in the flags.
  Flag setFlags(const Test& test, const Instruction& instruction);
  Flag compareIntegers(const Node& compare, const Instruction& instruction);
  Flag compareFloats(const Node& compare);
  Flag testOverflow(const Node& node);

  // arithmetic.cpp
  void emitInteger(const Node& node);
  void emitArithmetic(Arithmetic operation, const Node& node);
  void emitMultiply(const Node& node);
  void emitShift(Shift shift, const Node& node);
  void emitBinary(const Node& node);
  void emitUnary(const Node& node);
  void emitSelect(const Instruction& instruction);
  void emitFloating(const Node& node);
  void emitConversion(const Node& node);

  // memory.cpp
  Place placeOf(const Node& access);
  // These two may use kAddressScratch.
  Address reach(Size size, Place place);
  Register addressInRegister(Place place);
  std::optional<Label> exitOfNullCheck(const Instruction& instruction);
  void transfer(Transfer operation, Size size, Register reg, Place place, std::optional<Label> nullExit = {});
  Register loadForComparison(const Instruction& instruction);
  void emitLoad(const Instruction& instruction);
  void emitStore(const Instruction& instruction);
  void emitIncrement(const Node& node);
  void emitCompareExchange(const Node& node);
  void emitUpdate(const Node& node);
  // The bits that memory holds of a value, which are in `scratch` if they differ from it.
  Register bitsOf(const Node& access, Register value, Register scratch);
  void widen(const Node& access, Register reg);
  void emitAddress(const Node& node);
  void emitCaughtException();

  const Target& target_;
  CodeBuffer& buffer_;
  RegisterAllocator& registers_;
  Safepoints& safepoints_;
  Assembler as_;
  Flag flag_ = Flag::Eq;              // Set if the last Test is true,
  std::optional<ZeroTest> zeroTest_;  // once this comparison is made.
  uint32_t frameSizePlace_ = 0;
};

}  // namespace jkiln::jit::quick::aarch64
