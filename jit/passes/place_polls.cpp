#include <algorithm>
#include <cstdlib>
#include <unordered_map>
#include <vector>

#include "jit/passes/counters.h"
#include "jit/passes/editing.h"
#include "jit/passes/inserter.h"
#include "jit/passes/loops.h"
#include "jit/passes/motion.h"
#include "jit/passes/passes.h"

// A thread must come to a poll soon, but one inside a tight loop keeps that from being unrolled or
// vectorized. Methods that call nothing have no stack check, so a call does not count as a poll.
namespace jkiln::jit {
namespace {

// In nodes run: about a millisecond.
constexpr double kMostWorkBetweenPolls = 1 << 22;
constexpr int64_t kStripIterations = 1 << 14;
// Below this, or in a larger body, the poll costs less than the loop around the strips.
constexpr double kLeastIterationsForStrips = 16;
constexpr double kMostWorkForStrips = 200;
// From this on, the loop around the strips costs nothing to speak of, and the loop may well get longer yet.
constexpr double kLeastIterationsNotToGuess = 900;
// Such as Math.pow.
constexpr double kWorkOfPureLeaf = 100;

template <typename Predicate>
bool anyNode(const std::vector<Block*>& blocks, Predicate predicate) {
  for (const Block* block : blocks) {
    for (Node* node : *block) {
      if (predicate(node)) return true;
    }
  }
  return false;
}

bool isCall(const Node* node) { return node->is(Op::Call); }

double workOf(const Node& node) {
  if (node.is(Op::CallForeign)) return kMostWorkBetweenPolls;
  if (!node.is(Op::CallLeaf)) return 1;
  if (overlap(effectsOf(node).reads, Memory::Program)) return kMostWorkBetweenPolls;
  return isFloating(node.type) ? kWorkOfPureLeaf : 1;
}

// The runtime's own calls fit in the stack's reserve.
void dropStackCheckOfLeaf(const Graph& graph) {
  if (anyNode(graph.blocks, isCall)) return;
  for (const Block* block : graph.blocks) {
    for (Node* node : *block) {
      if (node->is(Op::CheckStack)) node->remove();
    }
  }
}

// Unsigned, and right only if the loop goes on from `first`.
Node* distanceToLimit(Inserter& emit, const Counter& counter, Node* first) {
  return counter.rises() ? emit.binary(Op::Sub, counter.limit, first)
                         : emit.binary(Op::Sub, first, counter.limit);
}

// Turns `while (i < n) { poll; body }` into
//
//   do { poll; m = min(n, i + strip); while (i < m) body } while (i < n)
//
// and likewise with the test at the end. That still dominates the exit, so the values that are used after the
// loop stay as they are.
void stripMine(Graph& graph, Facts& facts, const Loop& loop, const Counter& counter) {
  Block* header = loop.header;
  const size_t entry = header->indexOfPredecessor(loop.preheader);
  const size_t latch = header->indexOfPredecessor(loop.latches.front());
  const size_t exit = counter.test->successor(0) == counter.body ? 1 : 0;
  Block* outer = graph.splitEdge(loop.preheader, 0);
  Block* stripEnd = graph.splitEdge(counter.test, exit);

  std::unordered_map<Node*, Node*> outerValues;
  for (Node* phi : phisOf(header)) {
    Node* next = counter.tested == counter.phi ? phi : phi->input(latch);
    Node* outerPhi =
        outer->insertBefore(outer->last, graph.newNode(Op::Phi, phi->type, {phi->input(entry), next}));
    outerPhi->refType = phi->refType;
    phi->inputs[entry] = outerValues[phi] = outerPhi;
  }
  Node* poll = loop.poll();
  poll->remove();
  outer->insertBefore(outer->last, poll);
  poll->state = mapState(graph, poll->state, [&](Node* value) {
    const auto found = outerValues.find(value->unrefined());
    return found != outerValues.end() ? found->second : value->unrefined();
  });

  Inserter emit(graph, facts, outer->last);
  Node* first = outerValues[counter.phi];
  const int64_t span = kStripIterations * counter.stride;
  Node* distance = distanceToLimit(emit, counter, first);
  Node* isFar = emit.binary(Op::And, emit.compare(counter.condition(), first, counter.limit),
                            emit.compare(Condition::Above, distance, std::abs(span)));
  Node* stripLimit = emit.select(isFar, emit.binary(Op::Add, first, span), counter.limit);

  const Condition goesOn = exit == 1 ? counter.condition() : negated(counter.condition(), Type::Int);
  Node* branch = counter.test->last;
  branch->inputs[0] = Inserter(graph, facts, branch).compare(goesOn, counter.tested, stripLimit);

  constexpr float kAnotherStrip = 0.1F;
  Node* isDone = Inserter(graph, facts, stripEnd->last)
                     .compare(negated(counter.condition(), Type::Int), counter.tested, counter.limit);
  stripEnd->last->remove();
  stripEnd->append(graph.newNode(Op::Branch, Type::Void, {isDone}));
  stripEnd->successors.front().probability = 1 - kAnotherStrip;
  stripEnd->addSuccessor(outer, kAnotherStrip);
}

// Nothing dies in a loop that has no safepoint, and without these it can be vectorized.
void hoistKeepAlives(Graph& graph) {
  if (!anyNode(graph.blocks, [](const Node* node) { return node->is(Op::KeepAlive); })) return;
  addPreheaders(graph);
  const Loops loops(graph);
  for (const Loop& loop : loops.all()) {
    if (anyNode(loop.blocks, [](const Node* node) { return node->has(trait::kSafepoint); })) continue;
    for (const Block* block : loop.blocks) {
      for (Node* node : *block) {
        if (!node->is(Op::KeepAlive) || !loops.isInvariant(loop, node->input(0))) continue;
        node->remove();
        loop.preheader->insertBefore(loop.preheader->last, node);
      }
    }
  }
}

class PollPlacement {
 public:
  PollPlacement(Graph& graph, Facts& facts) : graph_(graph), facts_(facts), loops_(graph), ranges_(graph) {}

  void run() {
    dropPollsOfFormerLoops();
    std::vector<std::pair<const Loop*, Counter>> stripped;
    for (const Loop& loop : loops_.all()) {
      const std::optional<Counter> counter = findCounter(loops_, loop);
      const double body = workOfBody(loop);
      const bool isCounted = counter && loop.poll() != nullptr && !counter->mayWrap(ranges_);
      const double whole = isCounted ? body * counter->mostIterations(loop, ranges_) : 0;
      const bool isShort = isCounted && whole <= kMostWorkBetweenPolls;
      if (loop.parent != nullptr) innerWork_[loop.parent] += isShort ? whole : kMostWorkBetweenPolls;
      if (!isCounted || anyNode(loop.blocks, isCall)) continue;
      if (isShort) {
        loop.poll()->remove();
      } else if (loop.isInnermost && body <= kMostWorkForStrips && loops_.isInvariant(loop, counter->limit)) {
        const double iterations = loop.header->frequency / loop.preheader->frequency;
        const bool takesStrips = iterations >= kLeastIterationsForStrips && suitsStrips(loop, *counter);
        const bool prefersStrips = takesStrips && iterations >= kLeastIterationsNotToGuess;
        if (!prefersStrips && walksAnArray(loop, *counter) && tryGuessingShort(loop, *counter, body))
          continue;
        if (takesStrips) stripped.emplace_back(&loop, *counter);
      }
    }
    for (const auto& [loop, counter] : stripped) {
      stripMine(graph_, facts_, *loop, counter);
    }
    graph_.sortBlocks();
  }

 private:
  void dropPollsOfFormerLoops() {
    if (!loops_.isReducible()) return;
    for (const Block* block : graph_.blocks) {
      if (loops_.headedBy(block) != nullptr) continue;
      for (Node* node : *block) {
        if (node->is(Op::Poll)) node->remove();
      }
    }
  }

  double workOfBody(const Loop& loop) {
    double work = innerWork_[&loop];
    for (const Block* block : loop.blocks) {
      if (loops_.loopOf(block) != &loop) continue;
      for (const Node* node : *block) {
        work += workOf(*node);
      }
    }
    return work;
  }

  // Replaces the poll by a guard ahead of the loop, which costs the least where loops are short.
  bool tryGuessingShort(const Loop& loop, const Counter& counter, double body) {
    const FrameState& header = *loop.poll()->state;
    if (facts_.hasFailedIn(header.context(), DeoptReason::LongLoop)) return false;
    FrameState* state = entryStateOf(graph_, loops_, loop);
    if (state == nullptr) return false;

    Inserter emit(graph_, facts_, loop.preheader->last);
    Node* first = loop.entryValue(counter.phi);
    const auto mostIterations = static_cast<int64_t>(kMostWorkBetweenPolls / body);
    const int64_t span = std::min<int64_t>(mostIterations * std::abs(counter.stride), INT32_MAX);
    Node* isNear =
        emit.binary(Op::Or, emit.compare(negated(counter.condition(), Type::Int), first, counter.limit),
                    emit.compare(Condition::BelowOrEqual, distanceToLimit(emit, counter, first), span));
    Node* guard = emit.add(Op::Guard, Type::Void, {isNear});
    guard->reason = DeoptReason::LongLoop;
    guard->state = state;
    loop.poll()->remove();
    return true;
  }

  // These are the loops that gain from being vectorized, however short.
  bool walksAnArray(const Loop& loop, const Counter& counter) const {
    return anyNode(loop.blocks, [&](const Node* node) {
      if ((!node->is(Op::Load) && !node->is(Op::Store)) || !isElement(node->access.alias)) return false;
      return loops_.runsEachIteration(loop, node->block) && advancesWith(node->input(1), counter.tested);
    });
  }

  // Whether the index is the counter, or a Long that hoistFromLoops has made of it.
  static bool advancesWith(const Node* index, const Node* counter) {
    if (index == counter) return true;
    if (index->type != Type::Long) return false;
    if (!index->is(Op::Convert) && !index->is(Op::Add) && !index->is(Op::Mul) && !index->is(Op::Shl) &&
        !index->is(Op::Neg)) {
      return false;
    }
    return advancesWith(index->input(0), counter);
  }

  // A new strip starts from the header. So either all that comes before the test may run once more, or
  // nothing comes after it.
  bool suitsStrips(const Loop& loop, const Counter& counter) const {
    if (entryStateOf(graph_, loops_, loop) == nullptr) return false;
    if (counter.tested != counter.phi) {
      return loop.latches == std::vector{counter.body} && counter.body->first->is(Op::Jump);
    }
    std::vector<Block*> beforeTest = loop.blocks;
    std::erase_if(beforeTest,
                  [&](const Block* block) { return loops_.dominators().dominates(counter.body, block); });
    return !anyNode(beforeTest, [](const Node* node) {
      return effectsOf(*node).happensOnce || (node->has(trait::kSafepoint) && !node->is(Op::Poll));
    });
  }

  Graph& graph_;
  Facts& facts_;
  Loops loops_;
  Ranges ranges_;
  std::unordered_map<const Loop*, double> innerWork_;
};

}  // namespace

bool placePolls(Graph& graph, Facts& facts) {
  dropStackCheckOfLeaf(graph);
  addPreheaders(graph);
  PollPlacement(graph, facts).run();
  hoistKeepAlives(graph);
  return true;
}

}  // namespace jkiln::jit
