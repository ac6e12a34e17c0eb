#include <optional>
#include <vector>

#include "jit/ir/folding.h"
#include "jit/passes/editing.h"
#include "jit/passes/passes.h"

// Optimistic, so that a type survives its way around a loop: a phi has no type until an input has one, and
// from then on its type only widens.
namespace jkiln::jit {
namespace {

class Inference {
 public:
  Inference(const Graph& graph, Facts& facts) : facts_(facts), types_(graph.nodeCount()) {}

  bool widen(const Node* phi) {
    std::optional<RefType> type = types_[phi->id];
    bool mayBeNull = false;
    for (const Node* input : phi->inputs) {
      mayBeNull |= input->isNull();
      const std::optional<RefType> next = input->isNull() ? std::nullopt : typeOf(input);
      if (next) type = type ? eitherOf(facts_, *type, *next) : next;
    }
    // A phi of nothing but nulls must not be left out of those that it feeds.
    if (mayBeNull && !type) type = RefType{};
    if (mayBeNull) type->isNonNull = false;
    return std::exchange(types_[phi->id], type) != type;
  }

  std::optional<RefType> typeOf(const Node* node) const {
    if (!node->is(Op::Phi) && !node->is(Op::Refine)) return node->refType;
    const std::optional<RefType> inferred = node->is(Op::Phi) ? types_[node->id] : typeOf(node->input(0));
    return inferred.transform([&](RefType type) { return bothOf(facts_, type, node->refType); });
  }

 private:
  Facts& facts_;
  std::vector<std::optional<RefType>> types_;
};

}  // namespace

bool inferTypes(Graph& graph, Facts& facts) {
  std::vector<Node*> phis;
  for (const Block* block : graph.blocks) {
    for (Node* phi : phisOf(block)) {
      if (phi->type == Type::Ref) phis.push_back(phi);
    }
  }
  Inference inference(graph, facts);
  for (bool widened = true; widened;) {
    widened = false;
    for (const Node* phi : phis) {
      widened |= inference.widen(phi);
    }
  }
  bool changed = false;
  for (Node* phi : phis) {
    const RefType type = inference.typeOf(phi).value_or(phi->refType);
    changed |= std::exchange(phi->refType, type) != type;
  }
  return changed;
}

}  // namespace jkiln::jit
