#pragma once

#include <algorithm>
#include <vector>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

// Small questions about a graph, and changes to it, that several passes share.
namespace jkiln::jit {

template <typename Values, typename Value>
bool isAmong(const Values& values, const Value& value) {
  return std::ranges::find(values, value) != values.end();
}

// A Refine with no type stands for a cast to a class that is unknown here. It keeps its users in their place.
inline bool isUnknownCast(const Node* node) { return node->is(Op::Refine) && node->refType == RefType(); }

std::vector<Node*> phisOf(const Block* block);

// The node that `byBlock` has for every predecessor, or null.
Node* commonToPredecessors(const Block* block, const std::vector<Node*>& byBlock);

Edge& edgeBetween(Block* from, const Block* to);
Block* splitEdgeBetween(Graph& graph, Block* from, const Block* to);
// The phis of `oldTarget` lose an input. The caller adds one to each phi of `newTarget`.
void redirectEdge(Block* from, Block* oldTarget, Block* newTarget);

// Replaces `node` by `value`, of which it keeps what was known at its place.
void replaceKeepingType(Graph& graph, Facts& facts, Node* node, Node* value);
// Replaces a phi that merges one value with nothing but itself.
bool removeIfRedundant(Graph& graph, Facts& facts, Node* phi);

// The state with each value replaced by `map(value)`. Frames that do not change are shared.
template <typename Map>
FrameState* mapState(Graph& graph, FrameState* state, const Map& map) {
  if (state == nullptr) return nullptr;
  FrameState* caller = mapState(graph, state->caller, map);
  FrameState frame = *state;
  frame.caller = nullptr;
  bool changes = caller != state->caller;
  frame.forEachValue([&](Node* value) { changes |= map(value) != value; });
  if (!changes) return state;

  FrameState* copy = graph.copyState(frame);
  copy->forEachValue([&](Use& value) { value = map(value.get()); });
  copy->caller = caller;
  return copy;
}

template <typename Visit>
void forEachNode(const Graph& graph, Visit visit) {
  for (const Block* block : graph.blocks) {
    for (Node* node : *block) {
      visit(node);
    }
  }
}

// Calls `visit(Use&)` for each input of the node and each value of its state.
template <typename Visit>
void forEachUse(const Node* node, const Visit& visit) {
  std::ranges::for_each(node->inputs, visit);
  if (node->state != nullptr) node->state->forEachValue(visit);
}

}  // namespace jkiln::jit
