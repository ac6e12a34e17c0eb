#include <vector>

#include "jit/passes/motion.h"
#include "jit/passes/passes.h"

namespace jkiln::jit {

bool removeDeadCode(Graph& graph, Facts& /*facts*/) {
  std::vector<uint8_t> isLive(graph.nodeCount());
  std::vector<Node*> work;
  // A node in no block is a constant or stands for a virtual object: neither needs its inputs.
  const auto mark = [&](Node* node) {
    if (node->block != nullptr && std::exchange(isLive[node->id], 1) == 0) work.push_back(node);
  };
  for (const Block* block : graph.blocks) {
    for (Node* node : *block) {
      if (effectsOf(*node).isRequired) mark(node);
    }
  }
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    for (Node* input : node->inputs) {
      mark(input);
    }
    if (node->state == nullptr) continue;
    node->state->forEachValue([&](Use& value) {
      value = value->unrefined();
      mark(value);
    });
  }

  bool changed = false;
  for (const Block* block : graph.blocks) {
    for (Node* node : *block) {
      if (isLive[node->id] != 0) continue;
      node->remove();
      changed = true;
    }
  }
  return changed;
}

}  // namespace jkiln::jit
