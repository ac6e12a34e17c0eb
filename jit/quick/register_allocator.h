#pragma once

#include <array>
#include <optional>
#include <queue>
#include <vector>

#include "jit/quick/liveness.h"
#include "jit/quick/parallel_moves.h"

namespace jkiln::jit::quick {

// Hands out registers while the code is emitted, in one scan of the layout: a second-chance linear scan.
//
// A live value is in at most one register, and in its own slot of the frame unless that register is dirty. So
// the registers' contents are the whole state. The first edge into a block settles the state there, and later
// edges make moves to match it.
class RegisterAllocator {
 public:
  // The contents of some registers at one point.
  struct Snapshot {
    RegisterSet registers;
    RegisterSet dirty;
    uint32_t firstValue = 0;
  };

  RegisterAllocator(const Graph& graph, const Schedule& schedule, const Program& program,
                    const Liveness& liveness, const Machine& machine, Mover& mover);

  // Blocks come in the order of the layout, and each of their instructions between these two.
  void beginBlock(const Block& block);
  void beginInstruction(Position position);
  void endInstruction();

  // For the current instruction, in this order. They may emit moves, but only use() changes the flags.
  // Empties a register for the instruction's own purposes.
  void claim(Register reg);
  // The register must not be written.
  Register use(const Node* node);
  // A register or a slot. The node is no constant.
  Location useAnywhere(const Node* node);
  Register temporary(Type type);
  // It may be the register of an operand that is not needed afterwards; by preference, `preferred`.
  Register define(Register preferred = kNoRegister);
  // It is that of no operand.
  Register defineApart();
  // The register is claimed, or free.
  void defineIn(Register reg);

  // Where a parameter arrives.
  void receive(const Node* parameter, Location location);
  Location locationOf(const Node* node) const;
  // The value is in its slot.
  int32_t slotOf(Value value) const { return values_[value].slot; }
  // Stores what the current call would destroy, and is still needed. Operands stay in place until afterCall.
  void beforeCall(RegisterSet preserved);
  void afterCall(RegisterSet preserved);
  // The slots of the references that are needed after the current call.
  void appendLiveReferences(std::vector<int32_t>& slots);

  // What must be moved on the way from the current block to a successor.
  void appendEdgeMoves(const Block& target, std::vector<Move>& moves);

  // Of the registers whose values are nowhere else.
  Snapshot snapshotDirty();
  // kNoRegister if the value was in none of them.
  Register find(const Snapshot& snapshot, Value value) const;
  // Below the frame pointer.
  int32_t slotBytes() const { return slotBytes_; }

 private:
  static constexpr Position kLiveOut = UINT32_MAX;

  struct ValueState {
    // Where it is, if that register agrees. Otherwise where it was, or will be wanted.
    Register reg = kNoRegister;
    Register phiRegister = kNoRegister;  // For a phi: at the start of its block.
    int32_t slot = 0;                    // 0 if it has none yet.
    Position lastUse = 0;                // In the current block.
    Value phi = kNoValue;                // One that it flows into.
  };

  // A state being put together.
  struct Entry {
    RegisterSet registers;
    RegisterSet dirty;
    std::array<Value, kRegisterCount> values;

    void put(Register reg, Value value) {
      registers.add(reg);
      values[reg] = value;
    }
  };

  // register_allocator.cpp
  void findPreferences();
  Type typeOf(Value value) const { return program_.nodeOf(value).type; }
  RegisterSet bankFor(Type type) const { return machine_.allocatable[bankOf(type)]; }
  Register registerOf(Value value) const;
  Register preferenceOf(Value value, RegisterSet available) const;
  bool diesHere(Value value) const { return values_[value].lastUse <= position_; }
  void assign(Register reg, Value value);
  void release(Register reg);
  Register take(Type type, Register preferred);
  Register chooseVictim(RegisterSet candidates) const;
  uint32_t distanceToNextRead(Value value) const;
  Location ensureSlot(Value value);
  void store(Register reg);
  Snapshot snapshot(RegisterSet registers, RegisterSet dirty, std::span<const Value, kRegisterCount> values);
  Value valueIn(const Snapshot& snapshot, Register reg) const {
    return snapshotValues_[snapshot.firstValue + snapshot.registers.rankOf(reg)];
  }

  // block_entries.cpp
  Snapshot planEntry(const Block& target);
  void dropBeforeMerge(const Block& target, Entry& entry) const;
  std::vector<Value> planLoop(const Block& header, Entry& entry) const;
  double weightOf(Value value, Position start, Position end) const;
  void placePhis(const Block& target, Entry& entry);

  const Schedule& schedule_;
  const Program& program_;
  const Liveness& liveness_;
  const Machine& machine_;
  Mover& mover_;

  std::vector<ValueState> values_;
  std::vector<std::optional<Snapshot>> entries_;  // By the id of the block.
  std::vector<Value> snapshotValues_;
  // The slots, each with the position after which it is free; the earliest on top.
  using SlotUse = std::pair<Position, int32_t>;
  std::priority_queue<SlotUse, std::vector<SlotUse>, std::greater<>> slots_;
  int32_t slotBytes_ = -kThreadSlot;

  const Block* block_ = nullptr;
  Position position_ = 0;
  std::array<Value, kRegisterCount> holders_{};
  RegisterSet occupied_;
  RegisterSet dirty_;
  RegisterSet locked_;             // By the current instruction.
  std::vector<Value> references_;  // All that are live, and some that have died in this block.
};

}  // namespace jkiln::jit::quick
