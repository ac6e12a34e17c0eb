#include <algorithm>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>

#include "jit/passes/editing.h"
#include "jit/passes/passes.h"
#include "runtime/abi/cached_boxes.h"

namespace jkiln::jit {

namespace {

bool isCacheReady(const Node& box, Facts& facts) {
  const std::string_view name = facts.about(box.refType.klass).name;
  const std::string cacheName = fmt::format("{}${}Cache", name, name.substr(name.rfind('/') + 1));
  const ClassId cache = facts.classNamed(ClassId::None, cacheName);
  return cache != ClassId::None && facts.isInitialized(cache);
}

// By the box, a node to stand for it in states.
using StandIns = std::unordered_map<const Node*, Node*>;

StandIns findBoxesOfStates(Graph& graph, Facts& facts) {
  StandIns boxes;
  forEachNode(graph, [&](const Node* node) {
    if (node->isBoxing()) boxes[node] = nullptr;
  });
  if (boxes.empty()) return boxes;
  forEachNode(graph, [&](const Node* node) {
    for (Node* input : node->is(Op::Refine) ? std::span<Use>() : node->inputs) {
      boxes.erase(input->unrefined());
    }
  });
  // In the order of the graph, so that each run asks the same questions and makes the same nodes.
  forEachNode(graph, [&](const Node* node) {
    if (!boxes.contains(node)) return;
    if (isCacheReady(*node, facts)) {
      boxes[node] = graph.newNode(Op::NewInstance, Type::Ref);
    } else {
      boxes.erase(node);
    }
  });
  return boxes;
}

void describeInState(Graph& graph, Facts& facts, const StandIns& boxes, Node* user) {
  std::vector<const Node*> mentioned;
  FrameState* state = mapState(graph, user->state, [&](Node* value) {
    const auto found = boxes.find(value->unrefined());
    if (found == boxes.end()) return value;
    if (!isAmong(mentioned, found->first)) mentioned.push_back(found->first);
    return found->second;
  });
  if (mentioned.empty()) return;
  const std::span objects = graph.newArray<VirtualState>(state->objects.size() + mentioned.size());
  auto next = std::ranges::copy(state->objects, objects.begin()).out;
  for (const Node* box : mentioned) {
    const FieldFacts& field = facts.about(fieldOf(box->access.alias));
    const std::span fields = graph.newArray<VirtualState::Field>(1);
    fields[0] = {field.offset, field.type, box->input(0)};
    *next++ = {boxes.at(box), box->refType.klass, kMayBeCachedBox, fields};
  }
  state->objects = objects;
  user->state = state;
}

}  // namespace

bool storesBoxInNewArray(const Graph& graph) {
  bool isFound = false;
  forEachNode(graph, [&](const Node* node) {
    isFound |= node->is(Op::Store) && node->input(2)->unrefined()->isBoxing() &&
               node->input(0)->unrefined()->is(Op::NewArray);
  });
  return isFound;
}

// Escape analysis cannot do this, for such a box is new only on one path, and on the other must keep its
// identity.
bool removeBoxes(Graph& graph, Facts& facts) {
  // A debugger rebuilds objects in its own way.
  if (graph.target.options.keepsLocals) return false;
  const StandIns boxes = findBoxesOfStates(graph, facts);
  if (boxes.empty()) return false;
  forEachNode(graph, [&](Node* node) { describeInState(graph, facts, boxes, node); });
  removeDeadCode(graph, facts);
  return true;
}

}  // namespace jkiln::jit
