#include "jit/passes/passes.h"

// What lay between the two moves into the locked region, as the memory model allows. None of it may have a
// state, for that would say that the monitor is not held.
namespace jkiln::jit {

bool mergeLocks(Graph& graph, Facts& /*facts*/) {
  bool changed = false;
  for (const Block* block : graph.blocks) {
    Node* exit = nullptr;
    for (Node* node : *block) {
      if (node->is(Op::MonitorEnter) && exit != nullptr &&
          exit->input(0)->unrefined() == node->input(0)->unrefined()) {
        std::exchange(exit, nullptr)->remove();
        node->remove();
        changed = true;
      } else if (node->is(Op::MonitorExit)) {
        exit = node;
      } else if (node->state != nullptr) {
        exit = nullptr;
      }
    }
  }
  return changed;
}

}  // namespace jkiln::jit
