#pragma once

#include <cstdint>
#include <vector>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// The dominator tree of a graph whose blocks are in reverse post order. It holds until an edge changes.
class Dominators {
 public:
  explicit Dominators(const Graph& graph);

  // A block dominates itself.
  bool dominates(const Block* above, const Block* below) const {
    return entries_[below->id].number - entries_[above->id].number < entries_[above->id].treeSize;
  }
  // Whether an edge leads back in the order of blocks. Every cycle has such an edge.
  bool retreats(const Block* from, const Block* to) const {
    return entries_[to->id].position <= entries_[from->id].position;
  }
  // All blocks, each followed by those that it dominates, and after its predecessors but for cycles.
  const std::vector<Block*>& preorder() const { return preorder_; }

 private:
  struct Entry {
    Block* parent = nullptr;
    uint32_t position = 0;  // In Graph::blocks.
    uint32_t number = 0;    // In preorder_.
    uint32_t treeSize = 1;
  };

  void findParents(const Graph& graph);
  Block* commonAncestor(Block* first, Block* second) const;

  std::vector<Entry> entries_;
  std::vector<Block*> preorder_;
};

}  // namespace jkiln::jit
