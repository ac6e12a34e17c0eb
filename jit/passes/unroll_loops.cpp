#include <algorithm>
#include <unordered_map>
#include <vector>

#include "jit/ir/arithmetic.h"
#include "jit/passes/counters.h"
#include "jit/passes/editing.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

// With its counter constant, each copy of a body folds: small arrays can be taken apart, and the loop around
// this one becomes one that a back end can vectorize.
namespace jkiln::jit {
namespace {

constexpr uint32_t kMostIterations = 8;
constexpr size_t kMostNodes = 400;  // In all copies together.
constexpr double kLeastEntries = 0.5;

// Nothing if the count is not constant, or too high.
std::optional<uint32_t> iterationsOf(const Loop& loop, const Counter& counter) {
  const Node* start = loop.entryValue(counter.phi);
  if (counter.test != loop.header || counter.tested != counter.phi || start->type != Type::Int)
    return std::nullopt;
  if (!start->is(Op::Constant) || !counter.limit->is(Op::Constant)) return std::nullopt;
  for (uint32_t count = 0; count <= kMostIterations; ++count) {
    const auto value = static_cast<int32_t>(start->immediate + count * counter.stride);
    if (!holds(counter.condition(), value, counter.limit->immediate)) return count;
  }
  return std::nullopt;
}

// With no exit but the header's, no value of a copy is needed after the loop.
bool isSmallAndClosed(const Loops& loops, const Loop& loop, uint32_t iterations) {
  size_t size = 0;
  for (const Block* block : loop.blocks) {
    const auto leaves = [&](const Edge& edge) { return !loops.contains(loop, edge.target); };
    if (block != loop.header && std::ranges::any_of(block->successors, leaves)) return false;
    for (const Node* node : *block) {
      if (node->is(Op::Call) || node->is(Op::Invoke)) return false;
      ++size;
    }
  }
  return size * iterations <= kMostNodes;
}

// One copy of a loop's blocks, for an iteration that is known to run.
class Iteration {
 public:
  Iteration(Graph& graph, const Loop& loop, const Counter& counter)
      : graph_(graph), loop_(loop), counter_(counter) {}

  // Puts it on the edge from `entry` to the header, and returns the block that then leads there.
  Block* insertAfter(Block* entry) {
    Block* header = loop_.header;
    const size_t entryIndex = header->indexOfPredecessor(entry);
    for (Node* phi : phisOf(header)) {
      values_[phi] = phi->input(entryIndex);
    }
    const double share = loop_.preheader->frequency / counter_.body->frequency;
    for (const Block* block : loop_.blocks) {
      blocks_[block] = graph_.newBlock(block == header ? entry->frequency : block->frequency * share);
    }
    for (const Block* block : loop_.blocks) {
      copyBlock(block);
    }

    Block* latch = loop_.latches.front();
    entry->successors.front().target = blocks_[header];
    blocks_[header]->predecessors = {entry};
    header->predecessors[entryIndex] = blocks_[latch];
    for (Node* phi : phisOf(header)) {
      phi->inputs[entryIndex] = copyOf(phi->input(header->indexOfPredecessor(latch)));
    }
    return blocks_[latch];
  }

 private:
  Node* copyOf(Node* value) const {
    const auto found = values_.find(value);
    return found != values_.end() ? found->second : value;
  }

  void copyBlock(const Block* block) {
    Block* copy = blocks_[block];
    const bool isHeader = block == loop_.header;
    for (Node* node : *block) {
      if (isHeader && (node->is(Op::Phi) || node->is(Op::Poll) || node == block->last)) continue;
      values_[node] = copy->append(copyNode(*node));
    }
    if (isHeader) {
      copy->append(graph_.newNode(Op::Jump, Type::Void));
      copy->successors = {{blocks_[counter_.body], 1}};
      return;
    }
    for (const Block* predecessor : block->predecessors) {
      copy->predecessors.push_back(blocks_[predecessor]);
    }
    for (const Edge& edge : block->successors) {
      copy->successors.push_back(
          {edge.target == loop_.header ? edge.target : blocks_[edge.target], edge.probability});
    }
  }

  Node* copyNode(const Node& node) {
    Node* copy = graph_.copyNode(node);
    for (Use& input : copy->inputs) {
      input = copyOf(input);
    }
    copy->guard = copyOf(node.guard);
    FrameState*& state = states_[node.state];
    if (state == nullptr) state = mapState(graph_, node.state, [&](Node* value) { return copyOf(value); });
    copy->state = state;
    return copy;
  }

  Graph& graph_;
  const Loop& loop_;
  const Counter& counter_;
  std::unordered_map<const Node*, Node*> values_;
  std::unordered_map<const Block*, Block*> blocks_;
  std::unordered_map<const FrameState*, FrameState*> states_;
};

void unroll(Graph& graph, const Loop& loop, const Counter& counter, uint32_t iterations) {
  Block* entry = loop.preheader;
  for (uint32_t done = 0; done < iterations; ++done) {
    entry = Iteration(graph, loop, counter).insertAfter(entry);
  }
  loop.header->last->inputs[0] = graph.boolConstant(loop.header->successor(0) != counter.body);
  loop.header->frequency = entry->frequency;
  loop.poll()->remove();
}

}  // namespace

bool unrollLoops(Graph& graph, Facts& /*facts*/) {
  addPreheaders(graph);
  const Loops loops(graph);
  if (!loops.isReducible()) return false;
  struct Choice {
    const Loop& loop;
    Counter counter;
    uint32_t iterations;
  };
  std::vector<Choice> choices;
  for (const Loop& loop : loops.all()) {
    if (!loop.isInnermost || loop.latches.size() != 1 || !loop.latches.front()->last->is(Op::Jump)) continue;
    const std::optional<Counter> counter = findCounter(loops, loop);
    if (!counter || loop.poll() == nullptr || loop.preheader->frequency < kLeastEntries) continue;
    const std::optional<uint32_t> iterations = iterationsOf(loop, *counter);
    if (iterations && counter->body->frequency > 0 && isSmallAndClosed(loops, loop, *iterations)) {
      choices.push_back({loop, *counter, *iterations});
    }
  }
  for (const Choice& choice : choices) {
    unroll(graph, choice.loop, choice.counter, choice.iterations);
  }
  if (!choices.empty()) graph.sortBlocks();
  return !choices.empty();
}

}  // namespace jkiln::jit
