#include "jit/passes/dominators.h"

namespace jkiln::jit {

Dominators::Dominators(const Graph& graph) : entries_(graph.blockCount()), preorder_(graph.blocks.size()) {
  const std::vector<Block*>& blocks = graph.blocks;
  for (uint32_t position = 0; position < blocks.size(); ++position) {
    entries_[blocks[position]->id].position = position;
  }
  findParents(graph);

  for (size_t position = blocks.size() - 1; position > 0; --position) {
    const Entry& entry = entries_[blocks[position]->id];
    entries_[entry.parent->id].treeSize += entry.treeSize;
  }
  std::vector<uint32_t> nextChildNumber(graph.blockCount());
  for (Block* block : blocks) {
    Entry& entry = entries_[block->id];
    if (block != graph.entry()) {
      entry.number = nextChildNumber[entry.parent->id];
      nextChildNumber[entry.parent->id] += entry.treeSize;
    }
    nextChildNumber[block->id] = entry.number + 1;
    preorder_[entry.number] = block;
  }
}

// The iteration of Cooper, Harvey and Kennedy.
void Dominators::findParents(const Graph& graph) {
  entries_[graph.entry()->id].parent = graph.entry();
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : std::span(graph.blocks).subspan(1)) {
      Block* parent = nullptr;
      for (Block* predecessor : block->predecessors) {
        if (entries_[predecessor->id].parent == nullptr) continue;
        parent = parent == nullptr ? predecessor : commonAncestor(parent, predecessor);
      }
      changed |= std::exchange(entries_[block->id].parent, parent) != parent;
    }
  }
}

Block* Dominators::commonAncestor(Block* first, Block* second) const {
  while (first != second) {
    Block*& later = entries_[first->id].position > entries_[second->id].position ? first : second;
    later = entries_[later->id].parent;
  }
  return first;
}

}  // namespace jkiln::jit
