#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jit/ir/ir.h"
#include "jit/quick/schedule.h"

namespace jkiln::jit::quick {

// The index of an instruction in the schedule's order. It also names the instruction's result.
using Position = uint32_t;
using Value = Position;
inline constexpr Value kNoValue = UINT32_MAX;

// A condition as its user evaluates it, so that it stays in the flags: a comparison, a test for overflow, or
// else a Bool in a register.
struct Test {
  explicit Test(const Node* condition);

  bool isStoredBool() const;

  const Node* node;
  bool isNegated = false;
};

// A node that becomes code, with the nodes that are folded into it.
struct Instruction {
  const Node* node;
  const Node* foldedLoad = nullptr;  // An input of its comparison, which is read from memory there.
  const Node* nullCheck = nullptr;   // A Guard, for which the fault of its access to memory stands in.
  // Into the program's uses.
  uint32_t firstOperand = 0;
  uint32_t firstStateValue = 0;
  uint32_t endOfUses = 0;
};

// Whether no register survives it, or few.
inline bool isCall(const Node& node) {
  return node.is(Op::Call) || node.is(Op::CallRuntime) || node.is(Op::CallLeaf);
}

// Instruction selection: a lowered graph as one row of instructions, with the values that each needs.
class Program {
 public:
  Program(const Graph& graph, const Schedule& schedule);

  Position size() const { return instructions_.size(); }
  const Instruction& operator[](Position position) const { return instructions_[position]; }
  const Node& nodeOf(Value value) const { return *instructions_[value].node; }
  // kNoValue for a constant, and for the thread and the stack pointer, which have registers of their own.
  Value valueOf(const Node* node) const { return values_[node->id]; }
  Position startOf(const Block& block) const { return blocks_[block.id].start; }
  Position endOf(const Block& block) const { return blocks_[block.id].end; }

  // What it reads. The inputs of phis are read by the terminators of their predecessors.
  std::span<const Value> operandsAt(Position position) const {
    return slice(instructions_[position].firstOperand, instructions_[position].firstStateValue);
  }
  // What its states need, which may lie anywhere.
  std::span<const Value> stateValuesAt(Position position) const {
    return slice(instructions_[position].firstStateValue, instructions_[position].endOfUses);
  }
  std::span<const Value> usesAt(Position position) const {
    return slice(instructions_[position].firstOperand, instructions_[position].endOfUses);
  }

 private:
  struct Extent {
    Position start;
    Position end;
  };
  struct UseCount {
    uint32_t all;
    uint32_t asValue;  // Not as a Test.
  };

  std::span<const Value> slice(uint32_t start, uint32_t end) const {
    return std::span(uses_).subspan(start, end - start);
  }
  std::vector<UseCount> countUses(const Graph& graph) const;
  void select(const Block& block, std::span<const UseCount> counts);
  void listUses(Instruction& instruction);
  void addOperand(const Instruction& instruction, const Node* node);
  void addStateValues(const Node* user);

  std::vector<Instruction> instructions_;
  std::vector<Value> uses_;
  std::vector<Value> values_;   // By the id of the node.
  std::vector<Extent> blocks_;  // By the id of the block.
};

}  // namespace jkiln::jit::quick
