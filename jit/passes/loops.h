#pragma once

#include <deque>
#include <vector>

#include "jit/ir/ir.h"
#include "jit/passes/dominators.h"

namespace jkiln::jit {

// A natural loop.
struct Loop {
  Block* header = nullptr;
  // The only block outside that leads to the header, if it leads nowhere else. See addPreheaders.
  Block* preheader = nullptr;
  Loop* parent = nullptr;
  bool isInnermost = true;
  std::vector<Block*> latches;  // Those that lead back to the header.
  std::vector<Block*> blocks;   // With those of inner loops, in reverse post order.

  // Null once it has been removed.
  Node* poll() const;
  // The value with which a phi of the header starts. There is a preheader.
  Node* entryValue(const Node* phi) const { return phi->input(header->indexOfPredecessor(preheader)); }
};

// The loops of a graph whose blocks are in reverse post order. They hold until an edge changes.
class Loops {
 public:
  explicit Loops(const Graph& graph);

  const Dominators& dominators() const { return dominators_; }
  // Each comes before those that enclose it.
  const std::deque<Loop>& all() const { return loops_; }
  // Whether every cycle is a natural loop.
  bool isReducible() const { return isReducible_; }

  // The innermost that holds the block, or null.
  const Loop* loopOf(const Block* block) const { return innermost_[block->id]; }
  const Loop* headedBy(const Block* block) const;
  bool contains(const Loop& loop, const Block* block) const;
  bool isInvariant(const Loop& loop, const Node* node) const {
    return node->block == nullptr || !contains(loop, node->block);
  }
  // Whether no iteration is completed without it.
  bool runsEachIteration(const Loop& loop, const Block* block) const;

 private:
  void findBody(Loop& loop);

  Dominators dominators_;
  std::deque<Loop> loops_;
  std::vector<Loop*> innermost_;
  bool isReducible_ = true;
};

// Gives each natural loop a preheader.
void addPreheaders(Graph& graph);

// A state that reexecutes the whole loop from its preheader, or null if none is known.
FrameState* entryStateOf(Graph& graph, const Loops& loops, const Loop& loop);

}  // namespace jkiln::jit
