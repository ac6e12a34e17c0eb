#include <algorithm>

#include "jit/passes/passes.h"

namespace jkiln::jit {

// No other thread can see a new object until some node other than an access of it takes it. So a volatile
// store before that need not order the loads that follow. Escape analysis does as much for most objects, but
// not for a Reference.
bool relaxFirstStores(Graph& graph, Facts& /*facts*/) {
  bool changed = false;
  for (const Block* block : graph.blocks) {
    Node* unshared = nullptr;
    for (Node* node : *block) {
      if (node->is(Op::NewInstance)) unshared = node;
      if (unshared == nullptr || node->is(Op::Refine)) continue;
      const auto isIt = [&](Node* input) { return input->unrefined() == unshared; };
      const bool isAccess = node->is(Op::Load) || node->is(Op::Store);
      if (std::ranges::any_of(node->inputs.subspan(isAccess ? 1 : 0), isIt)) {
        unshared = nullptr;
      } else if (node->is(Op::Store) && node->access.order == Order::Volatile && isIt(node->input(0))) {
        node->access.order = Order::Release;
        changed = true;
      }
    }
  }
  return changed;
}

}  // namespace jkiln::jit
