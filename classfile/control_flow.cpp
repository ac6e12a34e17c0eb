#include "classfile/control_flow.h"

#include <algorithm>

#include "classfile/instruction.h"

namespace jkiln::classfile {
namespace {

constexpr uint8_t kStartsInstruction = 1;
constexpr uint8_t kStartsBlock = 2;

// One mark for each bci and one for the end of the code. Empty if the code has no valid flow.
std::vector<uint8_t> markBoundaries(const Code& code) {
  const uint32_t size = code.size();
  std::vector<uint8_t> marks(size + 1);
  bool valid = size > 0;
  const auto markTarget = [&](uint32_t bci) {
    if (bci < size) marks[bci] |= kStartsBlock;
    valid = valid && bci < size;
  };

  markTarget(0);
  for (uint32_t bci = 0; bci < size;) {
    if (checkedLength(code.bytes, bci) == 0) return {};
    const Instruction instruction = decode(code.bytes, bci);
    if (instruction.op == Op::Jsr || instruction.op == Op::Ret) return {};
    marks[bci] |= kStartsInstruction;
    bci = instruction.nextBci();
    if (instruction.flow() != Flow::Next) marks[bci] |= kStartsBlock;
    forEachTarget(code.bytes, instruction, markTarget);
  }
  marks[size] |= kStartsInstruction;

  for (const Handler& handler : code.handlers) {
    markTarget(handler.startBci);
    markTarget(handler.handlerBci);
    if (handler.endBci != size) markTarget(handler.endBci);
  }
  if (!valid || std::ranges::find(marks, kStartsBlock) != marks.end()) return {};
  return marks;
}

}  // namespace

ControlFlow::ControlFlow(const Code& code) {
  const std::vector<uint8_t> marks = markBoundaries(code);
  if (marks.empty()) return;
  createBlocks(code, marks);
  connectBlocks(code);
  orderBlocks();
  recordIncomingEdges();
}

void ControlFlow::createBlocks(const Code& code, std::span<const uint8_t> marks) {
  blockOfBci_.resize(code.size());
  for (uint32_t bci = 0; bci < code.size(); ++bci) {
    if ((marks[bci] & kStartsBlock) != 0) blocks_.emplace_back().startBci = bci;
    if ((marks[bci] & kStartsInstruction) != 0) blocks_.back().lastBci = bci;
    blocks_.back().endBci = bci + 1;
    blockOfBci_[bci] = static_cast<BlockId>(blocks_.size() - 1);
  }
}

void ControlFlow::connectBlocks(const Code& code) {
  std::vector<BlockId> latestPredecessor(blocks_.size(), kNoBlock);  // Finds a switch's repeated targets.
  for (BlockId id = 0; id < blocks_.size(); ++id) {
    BasicBlock& block = blocks_[id];
    const auto addSuccessor = [&](uint32_t bci) {
      const BlockId successor = blockAt(bci);
      if (latestPredecessor[successor] != id) block.successors.push_back(successor);
      latestPredecessor[successor] = id;
    };
    const Instruction last = decode(code.bytes, block.lastBci);
    forEachTarget(code.bytes, last, addSuccessor);
    if (fallsThrough(last.flow()) && block.endBci < code.size()) addSuccessor(block.endBci);
  }

  for (const Handler& handler : code.handlers) {
    const BlockId target = blockAt(handler.handlerBci);
    blocks_[target].isHandler = true;
    for (BlockId id = blockAt(handler.startBci); id < blocks_.size() && blocks_[id].startBci < handler.endBci;
         ++id) {
      blocks_[id].handlers.push_back({.block = target, .catchType = handler.catchType});
    }
  }
}

// Depth first, without recursion. Handlers are visited first and the fall-through last, which leaves the
// reversed order close to that of the source.
void ControlFlow::orderBlocks() {
  struct Visit {
    BlockId block;
    size_t nextEdge;
  };
  std::vector<bool> seen(blocks_.size());
  std::vector<Visit> path = {{.block = 0, .nextEdge = 0}};
  seen[0] = true;
  while (!path.empty()) {
    const BasicBlock& block = blocks_[path.back().block];
    const size_t edge = path.back().nextEdge++;
    const size_t handlerCount = block.handlers.size();
    if (edge == handlerCount + block.successors.size()) {
      order_.push_back(path.back().block);
      path.pop_back();
      continue;
    }
    const BlockId next =
        edge < handlerCount ? block.handlers[edge].block : block.successors[edge - handlerCount];
    if (!seen[next]) path.push_back({.block = next, .nextEdge = 0});
    seen[next] = true;
  }

  std::ranges::reverse(order_);
  for (uint32_t position = 0; position < order_.size(); ++position) {
    blocks_[order_[position]].order = position;
  }
}

void ControlFlow::recordIncomingEdges() {
  for (const BlockId id : order_) {
    const BasicBlock& source = blocks_[id];
    const auto noteBackEdge = [&](BasicBlock& target) {
      target.isLoopHeader |= target.order <= source.order;
    };
    for (const BlockId successor : source.successors) {
      blocks_[successor].predecessors.push_back(id);
      noteBackEdge(blocks_[successor]);
    }
    for (const HandlerEdge& handler : source.handlers) {
      noteBackEdge(blocks_[handler.block]);
    }
  }
}

}  // namespace jkiln::classfile
