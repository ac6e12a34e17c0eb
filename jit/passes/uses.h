#pragma once

#include <vector>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// For each value, the phis, and the nodes of other blocks, that have it as an input, in their state, or as
// their guard. A pass makes the lists when it needs them, and adds the nodes that it makes or changes. So a
// list may also hold a node that has gone, or that no longer uses the value.
class Uses {
 public:
  explicit Uses(const Graph& graph);

  void add(Node* user);
  // A copy, which stays good while nodes are added.
  std::vector<Node*> of(const Node* value) const;

 private:
  std::vector<std::vector<Node*>> users_;  // By the value's id.
};

}  // namespace jkiln::jit
