#include "jit/passes/passes.h"

// No safepoint then lies between the objects of a group, so a store of one into another needs no barrier
// either.
namespace jkiln::jit {

namespace {

constexpr int64_t kMostElements = 16;
constexpr uint32_t kMostInstanceBytes = 128;
constexpr uint32_t kMostMembers = 6;

bool isSmallAndFixed(Facts& facts, const Node& node) {
  if (!node.isAllocation() || !node.input(0)->is(Op::ClassConstant)) return false;
  if (node.is(Op::NewInstance))
    return facts.about(node.input(0)->classId()).instanceBytes <= kMostInstanceBytes;
  const Node* length = node.input(1);
  return length->is(Op::Constant) && length->immediate >= 0 && length->immediate <= kMostElements;
}

// An OutOfMemoryError comes from the leader's place, so no handler may tell the two apart.
bool failAlike(const Node& leader, const Node& member) {
  return leader.state == member.state ||
         (leader.onThrow == OnThrow::Unwind && member.onThrow == OnThrow::Unwind);
}

}  // namespace

bool groupAllocations(Graph& graph, Facts& facts) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    Node* leader = nullptr;
    Node* lastMember = nullptr;
    uint32_t memberCount = 0;
    for (Node* node : *block) {
      if (!node->has(trait::kSafepoint)) continue;
      if (!isSmallAndFixed(facts, *node)) {
        leader = nullptr;
      } else if (leader == nullptr || memberCount == kMostMembers || !failAlike(*leader, *node)) {
        leader = lastMember = node;
        memberCount = 1;
      } else {
        node->remove();
        node->forgetFilledCount();
        node->guard = leader;
        node->state = leader->state;
        lastMember = block->insertBefore(lastMember->next, node);
        ++memberCount;
        changed = true;
      }
    }
  }
  return changed;
}

}  // namespace jkiln::jit
