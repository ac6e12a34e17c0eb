#include "jit/passes/escape/candidates.h"

#include <algorithm>

#include "jit/passes/editing.h"

namespace jkiln::jit {
namespace {

// Each element costs a value in every state.
constexpr int64_t kMaxArrayLength = 32;

std::vector<uint8_t> findCandidates(const Graph& graph, Facts& facts) {
  std::vector<uint8_t> isCandidate(graph.nodeCount());
  const auto holds = [&](const Node* node) { return isCandidate[node->id] != 0; };
  for (bool grew = true; grew;) {
    grew = false;
    for (const Block* block : graph.blocks) {
      for (const Node* node : *block) {
        if (node->type != Type::Ref || holds(node)) continue;
        const bool passesOn = node->is(Op::Phi) || node->is(Op::Refine) || node->is(Op::Load);
        if (passesOn ? std::ranges::any_of(node->inputs, holds) : isReplaceable(facts, *node)) {
          isCandidate[node->id] = 1;
          grew = true;
        }
      }
    }
  }
  return isCandidate;
}

}  // namespace

bool isReplaceable(Facts& facts, const Node& node) {
  if (!node.is(Op::NewInstance) && !node.is(Op::NewArray)) return false;
  if (!node.input(0)->is(Op::ClassConstant)) return false;
  if (node.is(Op::NewArray)) {
    const Node* length = node.input(1);
    return length->is(Op::Constant) && length->immediate >= 0 && length->immediate <= kMaxArrayLength;
  }
  const ClassFacts& klass = facts.about(node.input(0)->classId());
  return klass.shape == Shape::Instance && !klass.hasFinalizer;
}

std::vector<std::vector<Node*>> findLiveCandidates(const Graph& graph, Facts& facts) {
  const std::vector<uint8_t> isCandidate = findCandidates(graph, facts);
  std::vector<std::pair<Node*, const Block*>> uses;
  for (const Block* block : graph.blocks) {
    for (const Node* node : *block) {
      size_t index = 0;
      forEachUse(node, [&](Node* value) {
        const Block* place = node->is(Op::Phi) ? block->predecessors[index++] : block;
        if (isCandidate[value->id] != 0 && value->block != place) uses.emplace_back(value, place);
      });
    }
  }
  std::ranges::sort(uses, {}, [](const auto& use) { return use.first->id; });

  // From each use back to the definition.
  std::vector<std::vector<Node*>> liveAtStart(graph.blockCount());
  std::vector<const Block*> work;
  for (const auto& [value, place] : uses) {
    for (work.push_back(place); !work.empty();) {
      const Block* block = work.back();
      work.pop_back();
      std::vector<Node*>& live = liveAtStart[block->id];
      if (block == value->block || (!live.empty() && live.back() == value)) continue;
      live.push_back(value);
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
  return liveAtStart;
}

bool mayHideReceiver(const Graph& graph, Facts& facts) {
  const std::vector<uint8_t> isCandidate = findCandidates(graph, facts);
  for (const Block* block : graph.blocks) {
    for (const Node* node : *block) {
      if (!node->is(Op::Invoke) || node->inputs.empty()) continue;
      if (isCandidate[node->input(0)->id] != 0 && !node->input(0)->refType.isExact) return true;
    }
  }
  return false;
}

}  // namespace jkiln::jit
