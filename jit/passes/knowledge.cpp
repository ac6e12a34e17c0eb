#include "jit/passes/knowledge.h"

#include <algorithm>
#include <functional>

#include "jit/ir/folding.h"
#include "jit/passes/editing.h"

namespace jkiln::jit {
namespace {

constexpr uint8_t kEqual = 1U << 0U;
constexpr uint8_t kLessAndBelow = 1U << 1U;
constexpr uint8_t kLessButAbove = 1U << 2U;
constexpr uint8_t kGreaterButBelow = 1U << 3U;
constexpr uint8_t kGreaterAndAbove = 1U << 4U;
constexpr uint8_t kLess = kLessAndBelow | kLessButAbove;
constexpr uint8_t kGreater = kGreaterButBelow | kGreaterAndAbove;
constexpr uint8_t kAnyOrder = kEqual | kLess | kGreater;

uint8_t ordersOf(Condition condition) {
  switch (condition) {
    case Condition::Equal: return kEqual;
    case Condition::NotEqual: return kLess | kGreater;
    case Condition::Less: return kLess;
    case Condition::LessOrEqual: return kLess | kEqual;
    case Condition::Greater: return kGreater;
    case Condition::GreaterOrEqual: return kGreater | kEqual;
    case Condition::Below: return kLessAndBelow | kGreaterButBelow;
    case Condition::BelowOrEqual: return kLessAndBelow | kGreaterButBelow | kEqual;
    case Condition::Above: return kLessButAbove | kGreaterAndAbove;
    case Condition::AboveOrEqual: return kLessButAbove | kGreaterAndAbove | kEqual;
  }
  return kAnyOrder;
}

uint8_t ordersOf(Range left, Range right) {
  uint8_t orders = kAnyOrder;
  if (left.low >= right.high) orders &= ~kLess;
  if (left.high <= right.low) orders &= ~kGreater;
  if (left.low > right.high || left.high < right.low) orders &= ~kEqual;
  // The signed and the unsigned order differ only if the signs do.
  if (left.isNonNegative() || right.high < 0) orders &= ~kLessButAbove;
  if (right.isNonNegative() || left.high < 0) orders &= ~kGreaterButBelow;
  return orders;
}

uint64_t keyOf(Node* left, Node* right) {
  return uint64_t{left->unrefined()->id} << 32U | right->unrefined()->id;
}

template <typename Map>
Map::mapped_type find(const Map& map, uint64_t key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

// A condition that has the value `holdsIf` exactly if `object` is of `type`.
struct TypeTest {
  Node* object;
  RefType type;
  bool holdsIf;
};

std::optional<TypeTest> asTypeTest(const Node* condition) {
  const bool isSubtype = condition->is(Op::IsSubtype);
  if (!isSubtype && !condition->is(Op::Compare)) return std::nullopt;
  const bool isEqual = condition->condition == Condition::Equal;
  Node* left = condition->input(0);
  const Node* right = condition->input(1);
  if (right->isNull()) return TypeTest{left, {.isNonNull = true}, !isEqual};
  if (!left->is(Op::ClassOf) || !right->is(Op::ClassConstant)) return std::nullopt;
  // That the object is not null was shown by another test, which its present type accounts for.
  return TypeTest{left->input(0), {.klass = right->classId(), .isExact = !isSubtype}, isSubtype || isEqual};
}

}  // namespace

void Knowledge::forgetSince(size_t mark) {
  for (; changes_.size() > mark; changes_.pop_back()) {
    if (const auto* node = std::get_if<NodeChange>(&changes_.back())) {
      (*node->map)[node->key] = node->before;
    } else if (const auto* order = std::get_if<OrderChange>(&changes_.back())) {
      excludedOrders_[order->key] = order->before;
    } else if (const auto* range = std::get_if<RangeChange>(&changes_.back())) {
      ranges_.set(range->value, range->before);
    }
  }
}

void Knowledge::put(std::unordered_map<uint64_t, Node*>& map, uint64_t key, Node* value) {
  changes_.emplace_back(NodeChange{&map, key, std::exchange(map[key], value)});
}

void Knowledge::narrow(Node* value, Range range) {
  const Range before = ranges_.of(value);
  const Range both{std::max(before.low, range.low), std::min(before.high, range.high)};
  if (both.low > both.high || (both.low == before.low && both.high == before.high)) return;
  changes_.emplace_back(RangeChange{value, before});
  ranges_.set(value, both);
}

Node* Knowledge::bestView(Node* reference) const {
  Node* view = find(bestViews_, reference->unrefined()->id);
  return view != nullptr ? view : reference;
}

void Knowledge::setBestView(Node* refine) { put(bestViews_, refine->unrefined()->id, refine); }

Node* Knowledge::guardOf(const Node* condition) const {
  Node* witness = find(conditions_, condition->id);
  return witness != nullptr && witness->is(Op::Guard) ? witness : nullptr;
}

void Knowledge::learn(Node* condition, bool value, Node* position, Node* guard) {
  if (condition->is(Op::Constant)) return;
  put(conditions_, condition->id, guard != nullptr && value ? guard : graph_.boolConstant(value));
  if (condition->is(Op::Not)) return learn(condition->input(0), !value, position, guard);
  if (condition->is(value ? Op::And : Op::Or)) {
    learn(condition->input(0), value, position, guard);
    learn(condition->input(1), value, position, guard);
    return;
  }
  learnType(condition, value, position, guard);
  if (!condition->is(Op::Compare) || isFloating(condition->input(0)->type)) return;
  const Condition holding = value ? condition->condition : negated(condition->condition, Type::Int);
  learnOrder(holding, condition->input(0), condition->input(1));
  learnOrder(swapped(holding), condition->input(1), condition->input(0));
}

void Knowledge::learnOrder(Condition condition, Node* left, Node* right) {
  const uint64_t key = keyOf(left, right);
  changes_.emplace_back(OrderChange{key, excludedOrders_[key]});
  excludedOrders_[key] |= kAnyOrder & ~ordersOf(condition);
  if (left->type == Type::Int) learnRanges(condition, left, right);
}

// Narrows `left` only.
void Knowledge::learnRanges(Condition condition, Node* left, Node* right) {
  const Range own = ranges_.of(left);
  const Range other = ranges_.of(right);
  switch (condition) {
    case Condition::Equal: return narrow(left, other);
    case Condition::NotEqual:
      if (other.low == other.high && own.low == other.low) narrow(left, {.low = own.low + 1});
      return;
    case Condition::Less: return narrow(left, {.high = other.high - 1});
    case Condition::LessOrEqual: return narrow(left, {.high = other.high});
    case Condition::Greater: return narrow(left, {.low = other.low + 1});
    case Condition::GreaterOrEqual: return narrow(left, {.low = other.low});
    case Condition::Below:
    case Condition::BelowOrEqual:
      if (other.isNonNegative()) narrow(left, {0, other.high - (condition == Condition::Below ? 1 : 0)});
      return;
    case Condition::Above:
      if (own.isNonNegative()) narrow(left, {.low = std::max<int64_t>(other.low, 0) + 1});
      return;
    case Condition::AboveOrEqual: return;
  }
}

void Knowledge::learnType(const Node* condition, bool value, Node* position, Node* guard) {
  const std::optional<TypeTest> test = asTypeTest(condition);
  if (!test || test->holdsIf != value) return;
  Node* view = bestView(test->object);
  if (view->has(trait::kConstant) || implies(facts_, view->refType, test->type)) return;
  Node* refine = position->block->insertBefore(position, graph_.newNode(Op::Refine, Type::Ref, {view}));
  refine->refType = bothOf(facts_, view->refType, test->type);
  refine->guard = guard;
  setBestView(refine);
}

Knowledge::Orders Knowledge::possibleOrders(Node* left, Node* right) const {
  Orders orders = kAnyOrder & ~find(excludedOrders_, keyOf(left, right));
  if (left->type != Type::Int) return orders;
  if (isMaskedBelow(left, right)) orders &= kLessAndBelow;
  return orders & ordersOf(ranges_.of(left), ranges_.of(right));
}

// The index into a hash table: `hash & (length - 1)`.
bool Knowledge::isMaskedBelow(const Node* index, const Node* length) const {
  if (!index->is(Op::And) || ranges_.of(length).low < 1) return false;
  return std::ranges::any_of(index->inputs, [&](const Node* mask) {
    return (mask->is(Op::Add) || mask->is(Op::Sub)) && mask->input(0) == length &&
           mask->input(1)->isConstant(mask->is(Op::Add) ? -1 : 1);
  });
}

std::optional<bool> Knowledge::evaluateType(const Node* condition) const {
  const std::optional<TypeTest> test = asTypeTest(condition);
  if (!test) return std::nullopt;
  const RefType known = bestView(test->object)->refType;
  if (implies(facts_, known, test->type)) return test->holdsIf;
  if (known.isExact && test->type.klass != ClassId::None) return !test->holdsIf;
  return std::nullopt;
}

std::optional<bool> Knowledge::evaluate(Node* condition) const {
  if (condition->is(Op::Constant)) return condition->isConstant(1);
  if (const Node* witness = find(conditions_, condition->id)) return !witness->isConstant(0);
  if (condition->is(Op::Not)) return evaluate(condition->input(0)).transform(std::logical_not());
  if (condition->is(Op::And) || condition->is(Op::Or)) {
    const bool decisive = condition->is(Op::Or);
    const std::optional<bool> left = evaluate(condition->input(0));
    const std::optional<bool> right = evaluate(condition->input(1));
    if (left == decisive || right == decisive) return decisive;
    return left == right ? left : std::nullopt;
  }
  if (const std::optional<bool> result = evaluateType(condition)) return result;
  if (!condition->is(Op::Compare) || isFloating(condition->input(0)->type)) return std::nullopt;
  const Orders possible = possibleOrders(condition->input(0), condition->input(1));
  if ((possible & ~ordersOf(condition->condition)) == 0) return true;
  if ((possible & ordersOf(condition->condition)) == 0) return false;
  return std::nullopt;
}

}  // namespace jkiln::jit
