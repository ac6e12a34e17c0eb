#pragma once

#include <compare>
#include <cstdint>
#include <expected>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "classfile/code.h"
#include "classfile/instruction.h"

namespace jkiln::classfile {

// The flow of a method with subroutines, unfolded until every ret has one target. A node is an instruction
// together with the return addresses that may still be used, and where they are held. An address that no ret
// can reach is forgotten, so code that leaves a subroutine by a jump or an exception rejoins the caller's own
// nodes.
class SubroutineGraph {
 public:
  using NodeId = uint32_t;
  static constexpr NodeId kNoNode = UINT32_MAX;

  struct Node {
    uint32_t bci;
    // The jsr instructions whose addresses are held, outermost first.
    std::vector<uint32_t> callers;
    // Where control continues without a branch: the next instruction, or the target of goto, jsr or ret.
    NodeId next = kNoNode;
    // Of a conditional branch or a switch, in the order of forEachTarget.
    std::vector<NodeId> targets;
    // The rows of the exception table that cover the instruction, each with its handler.
    std::vector<std::pair<uint32_t, NodeId>> handlers;
  };

  // The reachable nodes; the first is the method's entry.
  static std::expected<std::vector<Node>, std::string> unfold(const Code& code);

 private:
  struct ReturnAddress {
    uint32_t jsrBci;
    bool onStack;
    uint32_t slot;  // A local, or the distance from the top of the stack.

    auto operator<=>(const ReturnAddress&) const = default;
  };
  using Addresses = std::vector<ReturnAddress>;

  explicit SubroutineGraph(const Code& code) : code_(code) {}

  bool findInstructions();
  void findHandlerRows();
  void findRetLiveness();
  bool isRetLive(uint32_t slot, uint32_t bci) const;
  void connect(NodeId id);
  NodeId callSubroutine(const Instruction& jsr, Addresses addresses);
  NodeId returnFromSubroutine(const Instruction& ret, Addresses addresses);
  Addresses afterInstruction(const Instruction& instruction, const Addresses& before) const;
  Addresses stillUsable(const Addresses& addresses, uint32_t bci) const;
  NodeId nodeFor(uint32_t bci, const Addresses& addresses);
  NodeId fail(std::string_view problem);

  const Code& code_;
  std::vector<Instruction> instructions_;             // By bci; the length is 0 where none starts.
  std::vector<std::vector<uint16_t>> handlerRowsAt_;  // By bci, the rows that cover it.
  // For each local that a ret names: the bcis from which that ret can be reached before the local is stored.
  std::map<uint32_t, std::vector<bool>> retLiveness_;
  std::vector<Node> nodes_;
  std::vector<Addresses> addressesOfNode_;
  std::map<std::pair<uint32_t, Addresses>, NodeId> nodeIds_;
  size_t unfoldedBytes_ = 0;
  std::string error_;
};

}  // namespace jkiln::classfile
