#include <vector>

#include "jit/ir/folding.h"
#include "jit/passes/editing.h"
#include "jit/passes/passes.h"

// An inlined method that returns a boolean leaves a phi of constants, and a test of it. Threading shows the
// other passes the real conditions, such as that of a loop over an iterator.
namespace jkiln::jit {
namespace {

std::vector<uint32_t> countUses(const Graph& graph) {
  std::vector<uint32_t> counts(graph.nodeCount());
  for (const Block* block : graph.blocks) {
    for (const Node* node : *block) {
      forEachUse(node, [&](Node* value) { ++counts[value->id]; });
    }
  }
  return counts;
}

// Whether the block holds nothing but a phi, its comparison with a constant, and a branch on that.
bool onlyTestsPhi(const Block* block) {
  const Node* phi = block->first;
  const Node* test = phi->next;
  return phi->is(Op::Phi) && test->is(Op::Compare) && test->input(0) == phi &&
         test->input(1)->is(Op::Constant) && test->next->is(Op::Branch) && test->next->input(0) == test;
}

void threadEdge(Graph& graph, Block* from, Block* block, Block* target) {
  Block* edge = splitEdgeBetween(graph, from, block);
  const size_t position = target->indexOfPredecessor(block);
  for (Node* phi : phisOf(target)) {
    graph.addInput(phi, phi->input(position));
  }
  redirectEdge(edge, block, target);
}

bool threadBlock(Graph& graph, Facts& facts, Block* block) {
  const Node* phi = block->first;
  bool changed = false;
  for (size_t index = block->predecessors.size(); index-- > 0;) {
    if (!phi->input(index)->is(Op::Constant)) continue;
    Node* test = graph.copyNode(*phi->next);
    test->inputs[0] = phi->input(index);
    const Node* result = fold(graph, facts, test);
    if (!result->is(Op::Constant)) continue;
    threadEdge(graph, block->predecessors[index], block, block->successor(result->isConstant(1) ? 0 : 1));
    changed = true;
  }
  return changed;
}

}  // namespace

bool threadBranches(Graph& graph, Facts& facts) {
  std::vector<Block*> candidates = graph.blocks;
  std::erase_if(candidates, [](const Block* block) { return !onlyTestsPhi(block); });
  if (candidates.empty()) return false;

  const std::vector<uint32_t> uses = countUses(graph);
  bool changed = false;
  for (Block* block : candidates) {
    if (uses[block->first->id] == 1 && uses[block->first->next->id] == 1) {
      changed |= threadBlock(graph, facts, block);
    }
  }
  if (changed) graph.sortBlocks();
  return changed;
}

}  // namespace jkiln::jit
