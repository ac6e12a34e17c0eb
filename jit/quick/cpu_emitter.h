#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "jit/quick/safepoints.h"

// What each CPU's folder provides.
namespace jkiln::jit::quick {

// Writes the instructions of one method. An Int or a Bool in a general register has zeros above its 32 bits.
class CpuEmitter : public Mover {
 public:
  virtual ~CpuEmitter() = default;

  // Saves the thread in its slot, too. The frame's size is filled in by finish().
  virtual void enterFrame() = 0;
  virtual void leaveFrameAndReturn() = 0;
  // For an Int that other code has made.
  virtual void clearUpperHalf(Register reg) = 0;

  // Arithmetic and access to memory. These two get their own registers.
  virtual void emit(const Instruction& instruction) = 0;
  // Prepares for jumpIf, which must come next.
  virtual void evaluate(const Test& test, const Instruction& instruction) = 0;
  virtual void jumpIf(bool outcome, Label label) = 0;

  virtual void jump(Label label) = 0;
  // The parts of a switch.
  virtual void compareKey(Register key, int32_t constant) = 0;
  virtual void jumpIfKey(Condition condition, Label label) = 0;
  virtual void jumpByTable(Register key, int32_t lowest, std::span<const Label> labels, Label otherwise) = 0;
  virtual void alignLoop() = 0;
  virtual void trap() = 0;

  // The arguments are in place.
  virtual void callMethod() = 0;
  virtual void callExternal(std::string_view name) = 0;
  virtual void callExitStub(Label stub) = 0;
  // Between these two the stub has so many more bytes below the frame. It ends in the runtime, as if the exit
  // had called that.
  virtual void beginExitStub(int32_t bytes) = 0;
  virtual void endExitStub() = 0;

  // Adds the data, and resolves the labels. `frameBytes` lie below the frame pointer.
  virtual void finish(int32_t frameBytes) = 0;
};

// What an emitter works with. It may keep these references, but not use them, while it is being constructed.
struct EmitterContext {
  const Target& target;
  CodeBuffer& buffer;
  RegisterAllocator& registers;
  Safepoints& safepoints;
  size_t instructionCount;
};

const Machine& hostMachine();
std::unique_ptr<CpuEmitter> createEmitter(const EmitterContext& context);

}  // namespace jkiln::jit::quick
