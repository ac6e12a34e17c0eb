#include "jit/passes/loops.h"

#include <algorithm>

#include "jit/passes/editing.h"

namespace jkiln::jit {
namespace {

// Leads the edges from `entries` through a new block, which merges the values that they bring.
void mergeEntries(Graph& graph, Block* header, const std::vector<Block*>& entries) {
  Block* merge = graph.newBlock(0);
  for (Node* phi : phisOf(header)) {
    std::vector<Node*> values(entries.size());
    std::ranges::transform(entries, values.begin(),
                           [&](Block* entry) { return phi->input(header->indexOfPredecessor(entry)); });
    Node* merged = merge->append(graph.newNode(Op::Phi, phi->type, values));
    merged->refType = phi->refType;
    graph.addInput(phi, merged);
  }
  merge->append(graph.newNode(Op::Jump, Type::Void));
  merge->addSuccessor(header);
  for (Block* entry : entries) {
    merge->frequency += entry->frequency * edgeBetween(entry, header).probability;
    redirectEdge(entry, header, merge);
  }
}

}  // namespace

Node* Loop::poll() const {
  for (Node* node : *header) {
    if (node->is(Op::Poll)) return node;
  }
  return nullptr;
}

Loops::Loops(const Graph& graph) : dominators_(graph), innermost_(graph.blockCount()) {
  for (size_t position = graph.blocks.size(); position-- > 0;) {
    Loop loop{.header = graph.blocks[position]};
    const std::vector<Block*>& predecessors = loop.header->predecessors;
    Block* entry = nullptr;
    for (Block* predecessor : predecessors) {
      if (dominators_.dominates(loop.header, predecessor)) {
        loop.latches.push_back(predecessor);
      } else {
        entry = predecessor;
        isReducible_ &= !dominators_.retreats(predecessor, loop.header);
      }
    }
    if (loop.latches.empty()) continue;
    if (predecessors.size() == loop.latches.size() + 1 && entry->last->is(Op::Jump)) loop.preheader = entry;
    findBody(loops_.emplace_back(std::move(loop)));
  }
  for (Block* block : graph.blocks) {
    for (Loop* loop = innermost_[block->id]; loop != nullptr; loop = loop->parent) {
      loop->blocks.push_back(block);
    }
  }
}

// Walks back from the latches, stepping over the inner loops, which have been found already.
void Loops::findBody(Loop& loop) {
  innermost_[loop.header->id] = &loop;
  std::vector<Block*> work = loop.latches;
  while (!work.empty()) {
    Block* block = work.back();
    work.pop_back();
    Loop* outermost = innermost_[block->id];
    while (outermost != nullptr && outermost->parent != nullptr) {
      outermost = outermost->parent;
    }
    if (outermost == &loop) continue;
    if (outermost == nullptr) {
      innermost_[block->id] = &loop;
    } else {
      outermost->parent = &loop;
      loop.isInnermost = false;
      block = outermost->header;
    }
    work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
  }
}

const Loop* Loops::headedBy(const Block* block) const {
  const Loop* loop = loopOf(block);
  return loop != nullptr && loop->header == block ? loop : nullptr;
}

bool Loops::contains(const Loop& loop, const Block* block) const {
  const Loop* enclosing = loopOf(block);
  while (enclosing != nullptr && enclosing != &loop) {
    enclosing = enclosing->parent;
  }
  return enclosing != nullptr;
}

bool Loops::runsEachIteration(const Loop& loop, const Block* block) const {
  return std::ranges::all_of(loop.latches, [&](Block* latch) { return dominators_.dominates(block, latch); });
}

void addPreheaders(Graph& graph) {
  const Loops loops(graph);
  std::vector<std::pair<Block*, std::vector<Block*>>> lacking;
  for (const Loop& loop : loops.all()) {
    if (loop.preheader != nullptr) continue;
    std::vector<Block*> entries = loop.header->predecessors;
    std::erase_if(entries, [&](const Block* block) { return loops.contains(loop, block); });
    lacking.emplace_back(loop.header, std::move(entries));
  }
  for (const auto& [header, entries] : lacking) {
    if (entries.size() == 1) {
      splitEdgeBetween(graph, entries.front(), header);
    } else {
      mergeEntries(graph, header, entries);
    }
  }
  if (!lacking.empty()) graph.sortBlocks();
}

FrameState* entryStateOf(Graph& graph, const Loops& loops, const Loop& loop) {
  const Node* poll = loop.poll();
  if (poll == nullptr || loop.preheader == nullptr) return nullptr;
  // The poll's state must describe the very start of the header.
  for (const Node* node = loop.header->first; node != poll; node = node->next) {
    if (node->has(trait::kRequired)) return nullptr;
  }
  bool isKnown = true;
  FrameState* state = mapState(graph, poll->state, [&](Node* value) {
    value = value->unrefined();
    if (value->is(Op::Phi) && value->block == loop.header) return loop.entryValue(value);
    isKnown &= loops.isInvariant(loop, value);
    return value;
  });
  return isKnown ? state : nullptr;
}

}  // namespace jkiln::jit
