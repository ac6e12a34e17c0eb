#include "jit/builder/tidying.h"

#include "jit/ir/folding.h"

namespace jkiln::jit {

// A header gets its phis and its poll before it is known what comes back to it, and perhaps nothing does.
void tidy(Graph& graph, Facts& facts) {
  graph.sortBlocks();
  for (Block* block : graph.blocks) {
    if (block->loopState == nullptr || block->predecessors.size() > 1) continue;
    block->loopState = nullptr;
    block->firstAfterPhis()->remove();
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : graph.blocks) {
      for (Node* node : *block) {
        if (!node->is(Op::Phi)) break;
        if (Node* only = fold(graph, facts, node); only != node) {
          node->replaceWith(only);
          changed = true;
        }
      }
    }
  }
}

}  // namespace jkiln::jit
