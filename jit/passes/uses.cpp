#include "jit/passes/uses.h"

#include "jit/passes/editing.h"

namespace jkiln::jit {

Uses::Uses(const Graph& graph) : users_(graph.nodeCount()) {
  for (const Block* block : graph.blocks) {
    for (Node* node : *block) {
      add(node);
    }
  }
}

void Uses::add(Node* user) {
  const auto note = [&](const Node* value) {
    if (value->block == nullptr || (value->block == user->block && !user->is(Op::Phi))) return;
    if (value->id >= users_.size()) users_.resize(value->id + 1);
    std::vector<Node*>& users = users_[value->id];
    if (users.empty() || users.back() != user) users.push_back(user);
  };
  forEachUse(user, note);
  if (user->guard != nullptr) note(user->guard);
}

std::vector<Node*> Uses::of(const Node* value) const {
  return value->id < users_.size() ? users_[value->id] : std::vector<Node*>();
}

}  // namespace jkiln::jit
