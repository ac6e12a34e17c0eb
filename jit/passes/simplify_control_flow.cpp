#include <algorithm>

#include "jit/passes/editing.h"
#include "jit/passes/passes.h"

namespace jkiln::jit {
namespace {

// Removes the terminator, and every edge but that to `kept`.
void cutEdges(Block* block, Block* kept) {
  block->last->remove();
  for (const Edge& edge : block->successors) {
    if (edge.target != kept) edge.target->removePredecessor(edge.target->indexOfPredecessor(block));
  }
  block->successors.clear();
}

void jumpTo(Graph& graph, Block* block, Block* target) {
  cutEdges(block, target);
  block->append(graph.newNode(Op::Jump, Type::Void));
  block->successors.push_back({target, 1});
}

void deoptimizeAt(Node* guard) {
  Block* block = guard->block;
  cutEdges(block, nullptr);
  while (block->last != guard) {
    block->last->remove();
  }
  guard->op = Op::Deoptimize;
  guard->inputs = {};
}

bool foldGuards(Block* block) {
  for (Node* node : *block) {
    if (!node->is(Op::Guard)) continue;
    if (node->input(0)->isConstant(1)) node->remove();
    if (node->input(0)->isConstant(0)) {
      deoptimizeAt(node);
      return true;
    }
  }
  return false;
}

bool onlyJumps(const Block* block) { return block->first->is(Op::Jump) && block->predecessors.size() == 1; }

// Whether the block's branch leads to `target` either way, with the same values, once through `detour`.
bool isPointless(const Block* block, const Block* target, const Block* detour) {
  if (!onlyJumps(detour) || detour->successor(0) != target) return false;
  const size_t direct = target->indexOfPredecessor(block);
  const size_t indirect = target->indexOfPredecessor(detour);
  return std::ranges::all_of(phisOf(target),
                             [&](Node* phi) { return phi->input(direct) == phi->input(indirect); });
}

// The successor that the block always reaches, if its terminator hides that.
Block* certainSuccessor(Block* block) {
  Node* terminator = block->last;
  if (terminator->is(Op::Switch) && terminator->input(0)->is(Op::Constant)) {
    const auto found = std::ranges::find(terminator->cases, terminator->input(0)->asInt(), &SwitchCase::key);
    return block->successor(found == terminator->cases.end() ? 0 : found->successor);
  }
  if (!terminator->is(Op::Branch)) return nullptr;
  while (terminator->input(0)->is(Op::Not)) {
    terminator->inputs[0] = terminator->input(0)->input(0);
    std::swap(block->successors[0], block->successors[1]);
  }
  Block* ifTrue = block->successor(0);
  Block* ifFalse = block->successor(1);
  if (terminator->input(0)->isConstant(1) || isPointless(block, ifTrue, ifFalse)) return ifTrue;
  if (terminator->input(0)->isConstant(0) || isPointless(block, ifFalse, ifTrue)) return ifFalse;
  return nullptr;
}

bool foldTerminators(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    changed |= foldGuards(block);
    if (Block* target = certainSuccessor(block)) {
      jumpTo(graph, block, target);
      changed = true;
    }
  }
  return changed;
}

bool removeRedundantPhis(Graph& graph, Facts& facts) {
  bool changed = false;
  for (const Block* block : graph.blocks) {
    for (Node* phi : phisOf(block)) {
      changed |= removeIfRedundant(graph, facts, phi);
    }
  }
  return changed;
}

bool absorbSuccessor(Block* block) {
  if (!block->last->is(Op::Jump)) return false;
  Block* next = block->successor(0);
  if (next->predecessors.size() != 1 || next->first->is(Op::Phi)) return false;
  block->last->remove();
  for (Node* node : *next) {
    node->remove();
    block->append(node);
  }
  block->successors = std::exchange(next->successors, {});
  for (const Edge& edge : block->successors) {
    std::ranges::replace(edge.target->predecessors, next, block);
  }
  return true;
}

bool bypassEmptySuccessors(Block* block) {
  if (!block->last->is(Op::Branch) && !block->last->is(Op::Switch)) return false;
  bool changed = false;
  for (Edge& edge : block->successors) {
    Block* empty = edge.target;
    if (!onlyJumps(empty) || isAmong(empty->successor(0)->predecessors, block)) continue;
    edge.target = empty->successor(0);
    std::ranges::replace(edge.target->predecessors, empty, block);
    empty->first->remove();
    empty->successors.clear();
    changed = true;
  }
  return changed;
}

// Leaves the blocks that it no longer needs empty.
bool mergeBlocks(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    if (block->first == nullptr) continue;
    while (absorbSuccessor(block)) {
      changed = true;
    }
    changed |= bypassEmptySuccessors(block);
  }
  return changed;
}

}  // namespace

bool simplifyControlFlow(Graph& graph, Facts& facts) {
  for (bool changedEver = false;; changedEver = true) {
    bool changed = foldTerminators(graph);
    if (changed) graph.sortBlocks();
    changed |= removeRedundantPhis(graph, facts);
    if (mergeBlocks(graph)) {
      graph.sortBlocks();
    } else if (!changed) {
      return changedEver;
    }
  }
}

}  // namespace jkiln::jit
