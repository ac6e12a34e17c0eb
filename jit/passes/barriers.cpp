// The write barrier of compiled code, for every back end. runtime/heap/barrier.h is its twin in C++.

#include <ranges>

#include "jit/passes/inserter.h"
#include "jit/passes/passes.h"
#include "runtime/abi/card_table.h"

namespace jkiln::jit {
namespace {

constexpr Access kCard{.storage = JavaType::Byte, .alias = Alias::Runtime};
constexpr float kShareOfDirtyCards = 0.9F;

// Follows the write of a reference at the address `slot`. It may branch and call a Leaf, but has no
// safepoint.
void emitWriteBarrier(Graph& graph, Inserter& emit, Node* slot, bool isOrdered) {
  Node* table = graph.externalConstant(ExternalAddress::CardTableBias);
  Node* index = emit.binary(Op::UShr, slot, kCardShift);
  // Other threads make an ordered write too. One cache line holds the cards of 32 KiB, and each write to it
  // takes it away from their processors.
  if (isOrdered)
    emit.endPathIf(emit.compare(Condition::Equal, emit.load(table, kCard, index), kDirtyCard),
                   kShareOfDirtyCards);
  emit.store(table, kCard, graph.intConstant(kDirtyCard), index);
  if (isOrdered) emit.endPath();
}

std::vector<Node*> writesNeedingBarriers(const Graph& graph) {
  std::vector<Node*> writes;
  for (const Block* block : graph.blocks) {
    for (Node* node : *block) {
      if (node->needsBarrier()) writes.push_back(node);
    }
  }
  return writes;
}

std::unique_ptr<Graph> graphOfBarrier(const Graph& owner, Facts& facts, bool isOrdered) {
  auto graph = std::make_unique<Graph>(owner.target, owner.method, kNotOsr);
  graph->parameterTypes = {Type::Long};
  Block* entry = graph->newBlock(1);
  Node* slot = entry->append(graph->newNode(Op::Parameter, Type::Long));
  Inserter emit(*graph, facts, entry->append(graph->newNode(Op::Return, Type::Void)));
  emitWriteBarrier(*graph, emit, slot, isOrdered);
  graph->sortBlocks();
  return graph;
}

}  // namespace

bool expandBarriers(Graph& graph, Facts& facts) {
  const std::vector<Node*> writes = writesNeedingBarriers(graph);
  // Backwards, so that no node changes blocks twice.
  for (Node* write : std::views::reverse(writes)) {
    Inserter emit(graph, facts, write->next);
    Node* slot = emit.add(Op::AddressOf, Type::Long, {write->input(0), write->input(1)});
    slot->access = write->access;
    emitWriteBarrier(graph, emit, slot, /*isOrdered=*/write->access.order > Order::Opaque);
  }
  if (!writes.empty()) graph.sortBlocks();
  return !writes.empty();
}

bool attachBarriers(Graph& graph, Facts& facts) {
  graph.barrierAfterPlainWrite = graphOfBarrier(graph, facts, /*isOrdered=*/false);
  graph.barrierAfterOrderedWrite = graphOfBarrier(graph, facts, /*isOrdered=*/true);
  return true;
}

}  // namespace jkiln::jit
