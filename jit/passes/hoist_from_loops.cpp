#include <algorithm>
#include <bit>
#include <vector>

#include "jit/passes/counters.h"
#include "jit/passes/editing.h"
#include "jit/passes/inserter.h"
#include "jit/passes/loops.h"
#include "jit/passes/motion.h"
#include "jit/passes/passes.h"
#include "jit/passes/progressions.h"

// A check that is moved ahead of a loop may fail where the loop would not have. It then deoptimizes to the
// loop's entry as a LoopGuess, and the next compilation leaves that loop's checks where they are.
namespace jkiln::jit {
namespace {

// Work that is done less often than the loop is entered stays where it is. The margin is for profiles that
// round, and for loops that have none.
constexpr double kLeastRunsForEachEntry = 0.9;

// The range checks of one array whose indices differ by constants.
struct CheckGroup {
  Node* length;
  LinearValue lowest;
  int32_t highestConstant;
};

// An index that is known to equal its linear form without wrapping.
struct ExactIndex {
  Node* index;
  size_t group;
  int32_t constant;
};

class Hoisting {
 public:
  Hoisting(Graph& graph, Facts& facts, const Loops& loops, const Loop& loop)
      : graph_(graph), facts_(facts), loops_(loops), loop_(loop), emit_(graph, facts, loop.preheader->last) {
    const Node* poll = loop.poll();
    if (poll != nullptr && !facts.hasFailedIn(poll->state->context(), DeoptReason::LoopGuess)) {
      entryState_ = entryStateOf(graph, loops, loop);
    }
    clobbers_.add(loop.blocks);
  }

  bool run(const Ranges& ranges) {
    hoistInvariants();
    const std::optional<Counter> counter = findCounter(loops_, loop_);
    if (!counter || !isInvariant(counter->limit)) return changed_;
    const bool mayWrap = counter->mayWrap(ranges);
    if (mayWrap && (entryState_ == nullptr || !isWorthwhile(counter->body))) return changed_;
    if (mayWrap) excludeWrapping(*counter);
    if (counter->tested == counter->phi && isInBody(*counter, counter->stepped->block)) {
      counter->stepped->cannotWrap = true;
    }
    if (entryState_ != nullptr) predicateRangeChecks(*counter);
    return changed_;
  }

 private:
  bool isInvariant(const Node* node) const { return loops_.isInvariant(loop_, node); }
  bool isInBody(const Counter& counter, const Block* block) const {
    return loops_.dominators().dominates(counter.body, block);
  }
  bool isWorthwhile(const Block* block) const {
    return block->frequency >= kLeastRunsForEachEntry * loop_.preheader->frequency;
  }
  // A check on only some paths may be one that the condition of those paths makes true.
  bool mayGuessAbout(const Block* block) const {
    return entryState_ != nullptr && isWorthwhile(block) && loops_.runsEachIteration(loop_, block);
  }

  void hoistInvariants() {
    for (const Block* block : loop_.blocks) {
      if (loops_.loopOf(block) != &loop_) continue;
      const bool mayGuess = mayGuessAbout(block);
      for (Node* node : *block) {
        if (!std::ranges::all_of(node->inputs, [&](Node* input) { return isInvariant(input); })) continue;
        if (node->is(Op::Guard) ? !mayGuess || node->input(0)->is(Op::Constant) : !isMovable(*node)) continue;
        if (!isWorthwhile(block) && !node->is(Op::Refine)) continue;
        node->remove();
        loop_.preheader->insertBefore(loop_.preheader->last, node);
        if (node->is(Op::Guard)) {
          remarkOn(*node);
          makeGuess(node);
        }
        changed_ = true;
      }
    }
  }

  // Its inputs are invariant.
  bool isMovable(const Node& node) const {
    const bool isGuarded = node.guard != nullptr && node.guard->block != nullptr && isInvariant(node.guard);
    if (isPlainLoad(node)) {
      if (clobbers_.includes(node.access.alias)) return false;
      const Node* base = node.input(0);
      if (base->type != Type::Ref)
        return isGuarded ||
               ((base->is(Op::ClassOf) || base->is(Op::CurrentThread)) && node.input(1)->isConstant(0));
      const bool isOfField =
          !isElement(node.access.alias) && node.input(1)->isConstant(0) && node.guard == nullptr;
      return base->refType.isNonNull && (isOfField || isGuarded);
    }
    if (node.is(Op::ClassOf) || node.is(Op::ArrayLength)) return node.input(0)->refType.isNonNull;
    if (node.is(Op::Unbox)) return node.input(0)->refType.isNonNull && node.input(0)->refType.isExact;
    if (node.is(Op::JavaDiv) || node.is(Op::JavaRem)) {
      if (node.input(1)->is(Op::Constant) && !node.input(1)->isConstant(0)) return true;
    }
    if (!node.has(trait::kPure) && !node.is(Op::Refine)) return false;
    return !node.has(trait::kDependent) || isGuarded;
  }

  void remarkOn(const Node& guard) {
    // One that has left an inner loop has had its remark.
    if (graph_.takesRemarks && guard.reason != DeoptReason::LoopGuess)
      graph_.remarks.push_back({guard.origin, "check-hoisted", std::string(nameOf(guard.reason))});
  }

  void makeGuess(Node* guard) {
    guard->state = entryState_;
    guard->reason = DeoptReason::LoopGuess;
    changed_ = true;
  }

  void guess(Node* condition) {
    if (!condition->isConstant(1)) makeGuess(emit_.add(Op::Guard, Type::Void, {condition}));
  }

  void excludeWrapping(const Counter& counter) {
    const Condition within = counter.rises() ? Condition::LessOrEqual : Condition::GreaterOrEqual;
    guess(emit_.compare(within, counter.limit, counter.safeLimit()));
  }

  void predicateRangeChecks(const Counter& counter) {
    for (const Block* block : loop_.blocks) {
      if (!isInBody(counter, block) || !mayGuessAbout(block)) continue;
      for (Node* node : *block) {
        if (!node->is(Op::Guard)) continue;
        const Node* condition = node->input(0);
        if (takeRangeCheck(counter, condition) || guessOffsetCheck(counter, condition) ||
            guessAlignment(counter, condition)) {
          remarkOn(*node);
          node->remove();
        }
      }
    }
    if (groups_.empty()) return;

    Node* first = firstValue(counter);
    Node* last = lastValue(counter, emit_.toLong(first));
    Node* allFit = graph_.boolConstant(true);
    std::vector<Node*> offsets;
    for (const CheckGroup& group : groups_) {
      const bool indexRises = (group.lowest.scale > 0) == counter.rises();
      Node* offset = offsets.emplace_back(offsetOf(group.lowest));
      Node* least = indexAt(emit_, group, indexRises ? first : last, offset, group.lowest.constant);
      Node* most = indexAt(emit_, group, indexRises ? last : first, offset, group.highestConstant);
      allFit = emit_.binary(Op::And, allFit, emit_.compare(Condition::GreaterOrEqual, least, 0));
      allFit =
          emit_.binary(Op::And, allFit, emit_.compare(Condition::Less, most, emit_.toLong(group.length)));
    }
    guessUnlessSkipped(counter, allFit);
    widenIndices(counter, offsets);
  }

  bool takeRangeCheck(const Counter& counter, const Node* condition) {
    if (!condition->is(Op::Compare) || condition->condition != Condition::Below) return false;
    Node* index = condition->input(0);
    Node* length = condition->input(1);
    const std::optional<LinearValue> linear = asLinear(loops_, loop_, counter, index);
    if (!linear || !isInvariant(length)) return false;
    auto group = std::ranges::find_if(groups_, [&](const CheckGroup& other) {
      return other.length == length && other.lowest.scale == linear->scale &&
             other.lowest.invariants == linear->invariants;
    });
    if (group == groups_.end()) group = groups_.insert(group, {length, *linear, linear->constant});
    group->lowest.constant = std::min(group->lowest.constant, linear->constant);
    group->highestConstant = std::max(group->highestConstant, linear->constant);
    exactIndices_.push_back({index, static_cast<size_t>(group - groups_.begin()), linear->constant});
    return true;
  }

  // `offset u< length`, of Longs. It holds throughout if it does at both ends, and no step wraps between
  // them.
  bool guessOffsetCheck(const Counter& counter, const Node* condition) {
    if (!condition->is(Op::Compare) || condition->condition != Condition::Below) return false;
    const std::optional<Progression> offset = Progression::of(loops_, loop_, counter, condition->input(0));
    Node* length = condition->input(1);
    if (!offset || !isInvariant(length)) return false;

    Node* first = firstValue(counter);
    Node* last = lastValue(counter, emit_.toLong(first));
    Node* span = emit_.binary(Op::Sub, last, emit_.toLong(first));
    Node* atFirst = offset->at(emit_, first);
    Node* atLast =
        offset->at(emit_, first->type == Type::Int ? emit_.unary(Op::Convert, Type::Int, last) : last);
    Node* holds = emit_.compare(Condition::GreaterOrEqual, length, 0);
    for (Node* part :
         {emit_.compare(Condition::Below, atFirst, length), emit_.compare(Condition::Below, atLast, length),
          emit_.compare(Condition::BelowOrEqual, emit_.binary(Op::Mul, span, counter.rises() ? 1 : -1),
                        UINT32_MAX),
          emit_.compare(Condition::Equal, emit_.binary(Op::Sub, atLast, atFirst),
                        emit_.binary(Op::Mul, span, offset->scale()))}) {
      holds = emit_.binary(Op::And, holds, part);
    }
    guessUnlessSkipped(counter, holds);
    return true;
  }

  // `(address & mask) == 0`, where no iteration changes those low bits.
  bool guessAlignment(const Counter& counter, const Node* condition) {
    if (!condition->is(Op::Compare) || condition->condition != Condition::Equal ||
        !condition->input(1)->isConstant(0))
      return false;
    const Node* bits = condition->input(0);
    if (!bits->is(Op::And) || !bits->input(1)->is(Op::Constant)) return false;
    const auto mask = static_cast<uint64_t>(bits->input(1)->immediate);
    const std::optional<Progression> address = Progression::of(loops_, loop_, counter, bits->input(0));
    if (!address || mask > UINT32_MAX || !std::has_single_bit(mask + 1) ||
        (address->scale() * counter.stride & mask) != 0)
      return false;
    Node* firstBits = emit_.binary(Op::And, address->at(emit_, firstValue(counter)), bits->input(1));
    guessUnlessSkipped(counter, emit_.compare(Condition::Equal, firstBits, 0));
    return true;
  }

  void guessUnlessSkipped(const Counter& counter, Node* condition) {
    Node* isSkipped =
        emit_.compare(negated(counter.condition(), Type::Int), firstValue(counter), counter.limit);
    guess(emit_.binary(Op::Or, isSkipped, condition));
    changed_ = true;
  }

  Node* firstValue(const Counter& counter) {
    Node* first = loop_.entryValue(counter.phi);
    return counter.tested == counter.phi ? first : emit_.binary(Op::Add, first, counter.stride);
  }

  // The counter's last value in the body, as a Long, if the body runs at all.
  Node* lastValue(const Counter& counter, Node* first) {
    Node* bound = emit_.toLong(counter.limit);
    if (!counter.includesLimit) bound = emit_.binary(Op::Add, bound, counter.rises() ? -1 : 1);
    if (counter.stride == 1 || counter.stride == -1) return bound;
    return emit_.binary(Op::Sub, bound,
                        emit_.binary(Op::Rem, emit_.binary(Op::Sub, bound, first), counter.stride));
  }

  // The sum of the invariants, as a Long.
  Node* offsetOf(const LinearValue& linear) {
    Node* sum = graph_.intConstant(0);
    for (const LinearValue::Term& term : linear.invariants) {
      sum = emit_.binary(Op::Add, sum, emit_.binary(Op::Mul, term.value, term.factor));
    }
    return emit_.toLong(sum);
  }

  // This Long equals the Int index modulo 2^32. So where it lies within the array, they are the same.
  static Node* indexAt(Inserter& emit, const CheckGroup& group, Node* count, Node* offset, int32_t constant) {
    Node* scaled = emit.binary(Op::Mul, emit.toLong(count), group.lowest.scale);
    return emit.binary(Op::Add, emit.binary(Op::Add, scaled, offset), constant);
  }

  // Addresses that plainly advance by a constant are what a back end can vectorize.
  void widenIndices(const Counter& counter, const std::vector<Node*>& offsets) {
    for (const Block* block : loop_.blocks) {
      if (!isInBody(counter, block)) continue;
      for (Node* node : *block) {
        if (!node->is(Op::Load) && !node->is(Op::Store)) continue;
        const auto exact = std::ranges::find(exactIndices_, node->input(1), &ExactIndex::index);
        if (exact == exactIndices_.end() || loops_.loopOf(block) != &loop_) continue;
        Inserter here(graph_, facts_, node);
        node->inputs[1] =
            indexAt(here, groups_[exact->group], counter.tested, offsets[exact->group], exact->constant);
      }
    }
  }

  Graph& graph_;
  Facts& facts_;
  const Loops& loops_;
  const Loop& loop_;
  Inserter emit_;                     // At the end of the preheader.
  FrameState* entryState_ = nullptr;  // Null if nothing may be guessed.
  Clobbers clobbers_;
  std::vector<CheckGroup> groups_;
  std::vector<ExactIndex> exactIndices_;
  bool changed_ = false;
};

}  // namespace

bool hoistFromLoops(Graph& graph, Facts& facts) {
  addPreheaders(graph);
  const Loops loops(graph);
  if (loops.all().empty()) return false;
  const Ranges ranges(graph);
  bool changed = false;
  for (const Loop& loop : loops.all()) {
    changed |= Hoisting(graph, facts, loops, loop).run(ranges);
  }
  return changed;
}

}  // namespace jkiln::jit
