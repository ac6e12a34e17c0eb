#include <vector>

#include "jit/passes/editing.h"
#include "jit/passes/passes.h"

// A new object is young, or has its cards dirty, until the next safepoint. So this runs after the last pass
// that adds a safepoint or moves a store.
namespace jkiln::jit {

bool skipCardMarks(Graph& graph, Facts& /*facts*/) {
  std::vector<Node*> newestAtEnd(graph.blockCount());
  bool changed = false;
  for (const Block* block : graph.blocks) {
    Node* newest = commonToPredecessors(block, newestAtEnd);
    for (Node* node : *block) {
      if (node->has(trait::kSafepoint)) {
        newest = node->is(Op::NewInstance) || node->is(Op::NewArray) ? node : nullptr;
      } else if (node->is(Op::Store) && node->access.storage == JavaType::Reference) {
        node->skipsBarrier = node->input(2)->isNull() || node->input(0)->unrefined() == newest;
        changed |= node->skipsBarrier;
      }
    }
    newestAtEnd[block->id] = newest;
  }
  return changed;
}

}  // namespace jkiln::jit
