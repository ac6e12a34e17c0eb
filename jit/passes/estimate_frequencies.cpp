#include "jit/passes/editing.h"
#include "jit/passes/passes.h"

namespace jkiln::jit {

bool estimateFrequencies(Graph& graph, Facts& /*facts*/) {
  std::vector<uint8_t> isDone(graph.blockCount());
  for (Block* block : graph.blocks) {
    double entries = block == graph.entry() ? 1 : 0;
    bool isHeader = false;
    for (Block* predecessor : block->predecessors) {
      isHeader |= isDone[predecessor->id] == 0;
      if (isDone[predecessor->id] != 0)
        entries += predecessor->frequency * edgeBetween(predecessor, block).probability;
    }
    block->frequency = isHeader ? entries * block->tripCount : entries;
    isDone[block->id] = 1;
  }
  return true;
}

}  // namespace jkiln::jit
