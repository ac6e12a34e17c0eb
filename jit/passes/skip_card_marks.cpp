#include <vector>

#include "jit/passes/editing.h"
#include "jit/passes/passes.h"
#include "runtime/abi/object_layout.h"

namespace jkiln::jit {
namespace {

bool isSmallAllocation(const Node& node) {
  if (!node.is(Op::NewArray)) return node.is(Op::NewInstance);
  constexpr int64_t kMostElements = (kLargestAlwaysYoungBytes - kArrayDataOffset) / sizeof(Narrow);
  const Node* length = node.input(1);
  return length->is(Op::Constant) && length->immediate <= kMostElements;
}

// For an object of a group, the first of them.
Node* leaderOf(Node* object) {
  return object->isAllocation() && object->guard != nullptr ? object->guard.get() : object;
}

}  // namespace

// A small new object is young, or has its cards dirty, until the next safepoint. So this runs after the last
// pass that adds a safepoint or moves a store.
bool skipCardMarks(Graph& graph, Facts& /*facts*/) {
  std::vector<Node*> newestAtEnd(graph.blockCount());
  bool changed = false;
  for (const Block* block : graph.blocks) {
    Node* newest = commonToPredecessors(block, newestAtEnd);
    for (Node* node : *block) {
      if (node->has(trait::kSafepoint)) {
        newest = isSmallAllocation(*node) ? leaderOf(node) : nullptr;
      } else if (node->is(Op::Store) && node->access.storage == JavaType::Reference) {
        node->skipsBarrier = node->input(2)->isNull() || leaderOf(node->input(0)->unrefined()) == newest;
        changed |= node->skipsBarrier;
      }
    }
    newestAtEnd[block->id] = newest;
  }
  return changed;
}

}  // namespace jkiln::jit
