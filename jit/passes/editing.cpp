#include "jit/passes/editing.h"

#include "jit/ir/folding.h"

namespace jkiln::jit {
namespace {

bool hidesUnknownCast(const Node* node) {
  return node->is(Op::Refine) && (isUnknownCast(node) || hidesUnknownCast(node->input(0)));
}

}  // namespace

std::vector<Node*> phisOf(const Block* block) {
  std::vector<Node*> phis;
  for (Node* node = block->first; node != nullptr && node->is(Op::Phi); node = node->next) {
    phis.push_back(node);
  }
  return phis;
}

Node* commonToPredecessors(const Block* block, const std::vector<Node*>& byBlock) {
  if (block->predecessors.empty()) return nullptr;
  Node* node = byBlock[block->predecessors.front()->id];
  const auto hasIt = [&](const Block* predecessor) { return byBlock[predecessor->id] == node; };
  return std::ranges::all_of(block->predecessors, hasIt) ? node : nullptr;
}

Edge& edgeBetween(Block* from, const Block* to) {
  const auto edge = std::ranges::find(from->successors, to, &Edge::target);
  JKILN_CHECK(edge != from->successors.end());
  return *edge;
}

Block* splitEdgeBetween(Graph& graph, Block* from, const Block* to) {
  return graph.splitEdge(from, &edgeBetween(from, to) - from->successors.data());
}

void redirectEdge(Block* from, Block* oldTarget, Block* newTarget) {
  edgeBetween(from, oldTarget).target = newTarget;
  oldTarget->removePredecessor(oldTarget->indexOfPredecessor(from));
  newTarget->predecessors.push_back(from);
}

void replaceKeepingType(Graph& graph, Facts& facts, Node* node, Node* value) {
  if (node->type == Type::Ref && !value->isNull() && !implies(facts, value->refType, node->refType)) {
    Node* refine = graph.newNode(Op::Refine, Type::Ref, {value});
    refine->refType = bothOf(facts, value->refType, node->refType);
    value = node->block->insertBefore(node->is(Op::Phi) ? node->block->firstAfterPhis() : node, refine);
  }
  node->replaceWith(value);
}

bool removeIfRedundant(Graph& graph, Facts& facts, Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    if (input == only || input->unrefined() == phi) continue;
    if (only != nullptr && (only->unrefined() != input->unrefined() || hidesUnknownCast(input))) return false;
    only = only == nullptr ? input : input->unrefined();
  }
  if (only == nullptr) return false;
  replaceKeepingType(graph, facts, phi, only);
  return true;
}

}  // namespace jkiln::jit
