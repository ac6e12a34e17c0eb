#include "jit/passes/counters.h"

#include <algorithm>
#include <cstdlib>

namespace jkiln::jit {
namespace {

// These keep all sums of strides and products of scales far from the ends of their types.
constexpr int64_t kMaxStride = 1 << 16;
constexpr int32_t kMaxScale = 1 << 16;
constexpr unsigned kMaxDepth = 6;

// Fills in the phi and its step, if `tested` is either.
bool findStep(const Loops& loops, const Loop& loop, Counter& counter) {
  Node* tested = counter.tested;
  Node* phi = tested->is(Op::Add) || tested->is(Op::Sub) ? tested->input(0) : tested;
  if (!phi->is(Op::Phi) || phi->block != loop.header) return false;
  Node* stepped = phi->input(loop.header->indexOfPredecessor(loop.latches.front()));
  for (size_t index = 0; index < phi->inputs.size(); ++index) {
    if (loops.contains(loop, loop.header->predecessors[index]) && phi->input(index) != stepped) return false;
  }
  if (tested != phi && tested != stepped) return false;
  if (!stepped->is(Op::Add) && !stepped->is(Op::Sub)) return false;
  const Node* step = stepped->input(1);
  if (stepped->input(0) != phi || !step->is(Op::Constant)) return false;
  if (step->immediate == 0 || step->immediate > kMaxStride || step->immediate < -kMaxStride) return false;
  counter.phi = phi;
  counter.stepped = stepped;
  counter.stride = stepped->is(Op::Add) ? step->immediate : -step->immediate;
  return true;
}

std::optional<Counter> counterTestedIn(const Loops& loops, const Loop& loop, Block* block) {
  if (!block->last->is(Op::Branch)) return std::nullopt;
  const Node* compare = block->last->input(0);
  const bool staysIfTrue = loops.contains(loop, block->successor(0));
  if (staysIfTrue == loops.contains(loop, block->successor(1))) return std::nullopt;
  if (!compare->is(Op::Compare) || !isInteger(compare->input(0)->type)) return std::nullopt;
  Block* body = block->successor(staysIfTrue ? 0 : 1);
  if (body->predecessors.size() != 1 || !loops.runsEachIteration(loop, block)) return std::nullopt;

  Condition condition = staysIfTrue ? compare->condition : negated(compare->condition, Type::Int);
  for (const size_t side : {0, 1}) {
    Counter counter{
        .tested = compare->input(side), .limit = compare->input(1 - side), .test = block, .body = body};
    counter.includesLimit = condition == Condition::LessOrEqual || condition == Condition::GreaterOrEqual;
    if (findStep(loops, loop, counter) && counter.condition() == condition) return counter;
    condition = swapped(condition);
  }
  return std::nullopt;
}

class LinearParser {
 public:
  LinearParser(const Loops& loops, const Loop& loop, const Counter& counter)
      : loops_(loops), loop_(loop), counter_(counter) {}

  // Adds factor * value to the sum. Unsigned numbers wrap as Java's ints do.
  bool add(Node* value, uint32_t factor, unsigned depth) {
    if (value->is(Op::Constant)) {
      sum.constant += factor * value->asInt();
    } else if (value == counter_.tested || value == counter_.phi) {
      sum.scale += factor;
      if (value != counter_.tested) sum.constant -= factor * static_cast<uint32_t>(counter_.stride);
    } else if (loops_.isInvariant(loop_, value)) {
      sum.invariants.push_back({value, static_cast<int32_t>(factor)});
    } else {
      return depth < kMaxDepth && addOperation(value, factor, depth + 1);
    }
    return true;
  }

  LinearValue sum;

 private:
  bool addOperation(const Node* value, uint32_t factor, unsigned depth) {
    if (value->is(Op::Neg)) return add(value->input(0), -factor, depth);
    if (value->inputs.size() != 2) return false;
    Node* left = value->input(0);
    Node* right = value->input(1);
    switch (value->op) {
      case Op::Add: return add(left, factor, depth) && add(right, factor, depth);
      case Op::Sub: return add(left, factor, depth) && add(right, -factor, depth);
      case Op::Mul: return right->is(Op::Constant) && add(left, factor * right->asInt(), depth);
      case Op::Shl: return right->is(Op::Constant) && add(left, factor << (right->asInt() & 31), depth);
      default: return false;
    }
  }

  const Loops& loops_;
  const Loop& loop_;
  const Counter& counter_;
};

}  // namespace

Condition Counter::condition() const {
  if (rises()) return includesLimit ? Condition::LessOrEqual : Condition::Less;
  return includesLimit ? Condition::GreaterOrEqual : Condition::Greater;
}

int64_t Counter::safeLimit() const {
  const int64_t most = phi->type == Type::Int ? INT32_MAX : INT64_MAX;
  const int64_t margin = std::abs(stride) - (includesLimit ? 0 : 1);
  return rises() ? most - margin : -most - 1 + margin;
}

bool Counter::mayWrap(const Ranges& ranges) const {
  if (stepped->cannotWrap) return false;
  const bool hasRange = limit->type == Type::Int || limit->is(Op::Constant);
  const Range range = hasRange ? ranges.of(limit) : Range{INT64_MIN, INT64_MAX};
  return rises() ? range.high > safeLimit() : range.low < safeLimit();
}

uint64_t Counter::mostIterations(const Loop& loop, const Ranges& ranges) const {
  if (phi->type != Type::Int) return UINT64_MAX;
  Range start = ranges.of(loop.entryValue(phi));
  if (tested != phi) start = {start.low + stride, start.high + stride};
  if (start.low < INT32_MIN || start.high > INT32_MAX) start = {};
  const Range end = ranges.of(limit);
  const int64_t distance = (rises() ? end.high - start.low : start.high - end.low) + (includesLimit ? 1 : 0);
  return (std::max<int64_t>(distance, 0) + std::abs(stride) - 1) / std::abs(stride);
}

std::optional<Counter> findCounter(const Loops& loops, const Loop& loop) {
  for (Block* block : loop.blocks) {
    if (loops.loopOf(block) != &loop) continue;
    if (std::optional<Counter> counter = counterTestedIn(loops, loop, block)) return counter;
  }
  return std::nullopt;
}

std::optional<LinearValue> asLinear(const Loops& loops, const Loop& loop, const Counter& counter,
                                    Node* value) {
  LinearParser parser(loops, loop, counter);
  if (value->type != Type::Int || counter.phi->type != Type::Int || !parser.add(value, 1, 0))
    return std::nullopt;
  const int32_t scale = parser.sum.scale;
  if (scale == 0 || scale > kMaxScale || scale < -kMaxScale) return std::nullopt;
  return std::move(parser.sum);
}

}  // namespace jkiln::jit
