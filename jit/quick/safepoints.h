#pragma once

#include <optional>
#include <vector>

#include "jit/quick/code_buffer.h"
#include "jit/quick/register_allocator.h"

namespace jkiln::jit::quick {

// Collects a method's calls and exits, and writes their table once the frame's size is known.
//
// An exit is only a call of a stub, which all of a method's exits share. The stub saves, just below the
// frame, each register that one of their states needs.
class Safepoints {
 public:
  struct Exit {
    const Node* node;  // A Guard or a Deoptimize.
    RegisterAllocator::Snapshot registers;
    Label label;
    uint32_t returnOffset = 0;
  };

  Safepoints(const Program& program, RegisterAllocator& registers, CodeBuffer& buffer)
      : program_(program), registers_(registers), buffer_(buffer) {}

  // The call has just been emitted.
  void addCall(const Node& call, std::optional<Label> handler);
  // The registers must be as they are now when the label is reached.
  Label addExit(const Node& node);
  // The next instruction leaves by the exit if it faults.
  void addFault(Label exit) { faults_.emplace_back(buffer_.size(), exit); }

  std::span<Exit> exits() { return exits_; }
  RegisterSet savedRegisters() const { return saved_; }
  int32_t slotOfSaved(Register reg, int32_t frameBytes) const {
    return -frameBytes - kSlotBytes * (saved_.rankOf(reg) + 1);
  }

  // Fills in the code's tables.
  void finish(int32_t frameBytes, bool migrates);

 private:
  struct Call {
    const Node* node;
    std::optional<Label> handler;
    uint32_t returnOffset;
    uint32_t endOfReferences;
  };

  void encodeState(const FrameState& innermost, const RegisterAllocator::Snapshot& registers);
  StateValue encodeValue(const Node* node, const FrameState& innermost,
                         const RegisterAllocator::Snapshot& registers);

  const Program& program_;
  RegisterAllocator& registers_;
  CodeBuffer& buffer_;
  std::vector<Call> calls_;
  std::vector<int32_t> callReferences_;
  std::vector<Exit> exits_;
  std::vector<std::pair<uint32_t, Label>> faults_;
  RegisterSet saved_;

  // Of the safepoint being written. They are members to keep their memory.
  int32_t frameBytes_ = 0;
  DeoptState state_;
  std::vector<DeoptFrame> spareFrames_;
  std::vector<ReferenceSlot> references_;
};

}  // namespace jkiln::jit::quick
