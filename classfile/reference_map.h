#pragma once

#include <cstdint>
#include <span>

#include "classfile/allocator.h"
#include "classfile/class_file.h"

namespace jkiln::classfile {

class ControlFlow;

// A long or double takes two slots, on the stack as in the locals: the first has its kind, the second is
// Dead.
enum class SlotKind : uint8_t { Dead, Int, Float, Long, Double, Reference };

// A frame before one instruction: its operands, a call's arguments among them, are still on the stack.
struct FrameKinds {
  // A local keeps its kind after its last use, for programs count on it to keep its object. Slots beyond the
  // span's end are Dead.
  std::span<const SlotKind> locals;
  // From the bottom. Its size is the depth of the stack.
  std::span<const SlotKind> stack;

  SlotKind local(uint32_t slot) const { return slot < locals.size() ? locals[slot] : SlotKind::Dead; }
  uint32_t stackDepth() const { return static_cast<uint32_t>(stack.size()); }
};

// What each slot of a method's frame holds at each instruction. It is inferred from the code and the constant
// pool alone, so it loads no class. Immutable: any thread may ask it, and asking allocates nothing.
class ReferenceMap {
 public:
  // `code` is the method's own, or what inlineSubroutines made of it. Returns null if the code is
  // inconsistent, which verified code never is. The map is placed in `allocator` and keeps no other argument.
  static const ReferenceMap* build(const MethodInfo& method, const Code& code, const ConstantPool& pool,
                                   Allocator allocator);
  // The same, for a caller that already has the flow.
  static const ReferenceMap* build(const MethodInfo& method, const Code& code, const ConstantPool& pool,
                                   const ControlFlow& flow, Allocator allocator);

  // Whether an instruction that control can reach starts at `bci`.
  bool isReachable(uint32_t bci) const {
    return bci < frameOfBci_.size() && frameOfBci_[bci] != kUnreachable;
  }

  // The state before the instruction at `bci`, in constant time. Empty if it is not reachable.
  FrameKinds at(uint32_t bci) const {
    const Frame& frame = frames_[frameOfBci_[bci]];
    return {.locals = kinds_.subspan(frame.localsStart, frame.localCount),
            .stack = kinds_.subspan(frame.stackStart, frame.stackDepth)};
  }

 private:
  class Builder;

  static constexpr uint32_t kUnreachable = 0;

  // Two runs of `kinds_`. Equal runs, and equal frames, are stored once.
  struct Frame {
    uint32_t localsStart;
    uint32_t stackStart;
    uint16_t localCount;
    uint16_t stackDepth;
  };

  std::span<const uint32_t> frameOfBci_;
  std::span<const Frame> frames_;
  std::span<const SlotKind> kinds_;
};

}  // namespace jkiln::classfile
