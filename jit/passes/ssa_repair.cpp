#include "jit/passes/ssa_repair.h"

#include <unordered_map>

#include "jit/passes/editing.h"

namespace jkiln::jit {

namespace {

// After Braun and others: it looks backwards from each use, and so visits only the blocks where the value
// lives.
class Definitions {
 public:
  Definitions(Graph& graph, Uses& uses, Node* original, std::span<Node* const> copies)
      : graph_(graph), uses_(uses), original_(original), atEnd_{{original->block, original}} {
    for (Node* copy : copies) {
      atEnd_[copy->block] = copy;
    }
  }

  // A block that has no definition passes on what it was entered with.
  Node* atEndOf(Block* block) {
    Node* value = findOrAddPhi(block);
    while (!openPhis_.empty()) {
      Node* phi = openPhis_.back();
      openPhis_.pop_back();
      for (size_t index = 0; index < phi->inputs.size(); ++index) {
        phi->inputs[index] = findOrAddPhi(phi->block->predecessors[index]);
      }
      uses_.add(phi);
    }
    return value;
  }

 private:
  Node* findOrAddPhi(Block* block) {
    while (!atEnd_.contains(block) && block->predecessors.size() == 1) {
      block = block->predecessors.front();
    }
    Node*& value = atEnd_[block];
    if (value == nullptr) {
      value = graph_.newNode(Op::Phi, original_->type, std::vector<Node*>(block->predecessors.size()));
      value->refType = original_->refType;
      openPhis_.push_back(block->insertBefore(block->first, value));
    }
    return value;
  }

  Graph& graph_;
  Uses& uses_;
  const Node* original_;
  std::unordered_map<const Block*, Node*> atEnd_;
  std::vector<Node*> openPhis_;
};

}  // namespace

void repairSsa(Graph& graph, Uses& uses, Node* original, std::span<Node* const> copies) {
  Definitions definitions(graph, uses, original, copies);
  for (Node* user : uses.of(original)) {
    if (user->block == nullptr || (user->block == original->block && !user->is(Op::Phi))) continue;
    // No one guard vouches for it any more, so it stays in its block.
    if (user->guard == original) user->guard = nullptr;
    for (size_t index = 0; index < user->inputs.size(); ++index) {
      if (user->input(index) != original) continue;
      user->inputs[index] =
          definitions.atEndOf(user->is(Op::Phi) ? user->block->predecessors[index] : user->block);
    }
    user->state = mapState(graph, user->state, [&](Node* value) {
      return value == original ? definitions.atEndOf(user->block) : value;
    });
    uses.add(user);
  }
}

}  // namespace jkiln::jit
