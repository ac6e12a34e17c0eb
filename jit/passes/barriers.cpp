// The write barrier of compiled code, for every back end. runtime/heap/barrier.h is its twin in C++.

#include <ranges>

#include "jit/passes/inserter.h"
#include "jit/passes/passes.h"
#include "runtime/abi/card_table.h"

namespace jkiln::jit {
namespace {

constexpr Access kCard{.storage = JavaType::Byte, .alias = Alias::Runtime};
constexpr float kShareOfDirtyCards = 0.9F;

// One cache line holds the cards of 32 KiB, and each write to it takes it away from the other processors. So
// a card is tested first where those are likely to write nearby: after an ordered write, and in the code of
// virtual threads, whose objects go from carrier to carrier.
bool testsCardsAlways(const Graph& graph, Facts& facts) {
  return graph.migrates ||
         facts.about(graph.method).annotations.has(classfile::VmAnnotation::ChangesCurrentThread);
}

// Follows the write of a reference at the address `slot`. It may branch and call a Leaf, but has no
// safepoint.
void emitWriteBarrier(Graph& graph, Inserter& emit, Node* slot, bool testsCard) {
  Node* table = graph.externalConstant(ExternalAddress::CardTableBias);
  Node* index = emit.binary(Op::UShr, slot, kCardShift);
  if (testsCard)
    emit.endPathIf(emit.compare(Condition::Equal, emit.load(table, kCard, index), kDirtyCard),
                   kShareOfDirtyCards);
  emit.store(table, kCard, graph.intConstant(kDirtyCard), index);
  if (testsCard) emit.endPath();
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

std::unique_ptr<Graph> graphOfBarrier(const Graph& owner, Facts& facts, bool testsCard) {
  auto graph = std::make_unique<Graph>(owner.target, owner.method, kNotOsr);
  graph->parameterTypes = {Type::Long};
  Block* entry = graph->newBlock(1);
  Node* slot = entry->append(graph->newNode(Op::Parameter, Type::Long));
  Inserter emit(*graph, facts, entry->append(graph->newNode(Op::Return, Type::Void)));
  emitWriteBarrier(*graph, emit, slot, testsCard);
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
    emitWriteBarrier(graph, emit, slot,
                     write->access.order > Order::Opaque || testsCardsAlways(graph, facts));
  }
  if (!writes.empty()) graph.sortBlocks();
  return !writes.empty();
}

bool attachBarriers(Graph& graph, Facts& facts) {
  graph.barrierAfterPlainWrite = graphOfBarrier(graph, facts, testsCardsAlways(graph, facts));
  graph.barrierAfterOrderedWrite = graphOfBarrier(graph, facts, /*testsCard=*/true);
  return true;
}

}  // namespace jkiln::jit
