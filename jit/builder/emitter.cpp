#include "jit/builder/emitter.h"

#include <algorithm>

#include "jit/ir/folding.h"

namespace jkiln::jit {
namespace {

// Every edge copies the list, so it is kept short.
constexpr size_t kMostKnownFields = 48;

bool isRepeatable(const Node* node) {
  return node->has(trait::kPure) || (node->is(Op::Load) && node->access.alias == Alias::Immutable);
}

// Emitter::store forgets what a store to one field may change.
bool mayChangeFields(const Node* node) {
  const Effects effects = effectsOf(*node);
  return overlap(effects.writes, Memory::Fields) && !effects.writesOneAlias;
}

void keepCommon(std::vector<Emitter::FieldValue>& fields, std::span<const Emitter::FieldValue> others) {
  for (Emitter::FieldValue& field : fields) {
    const auto same = std::ranges::find_if(others, [&](const Emitter::FieldValue& other) {
      return other.object == field.object && other.alias == field.alias && other.value == field.value;
    });
    if (same == others.end()) {
      field.object = nullptr;
    } else {
      field.isFinal &= same->isFinal;
      field.hasPassedWrites |= same->hasPassedWrites;
    }
  }
  std::erase_if(fields, [](const Emitter::FieldValue& field) { return field.object == nullptr; });
}

bool computeTheSame(const Node& first, const Node& second) {
  const auto unrefined = [](const Use& input) { return input->unrefined(); };
  return first.op == second.op && first.type == second.type && first.condition == second.condition &&
         first.immediate == second.immediate && first.access == second.access &&
         std::ranges::equal(first.inputs, second.inputs, {}, unrefined, unrefined);
}

}  // namespace

Emitter::Emitter(Graph& graph, Facts& facts, Block* openBlock)
    : graph_(graph), facts_(facts), firstBlockId_(graph.blockCount()) {
  Block* first = newBlock(nullptr, openBlock != nullptr ? openBlock->frequency : 1);
  if (openBlock != nullptr) {
    path_.block = openBlock;
    jumpTo(first);
  }
  resume({.block = first});
}

void Emitter::import(Node* value) {
  if (!value->is(Op::Refine)) return;
  std::vector<Node*>& views = refinements_[value->unrefined()];
  if (views.empty()) {
    views.push_back(value);
  } else if (views.back() != value) {
    refine(value, value->refType);
  }
}

Block* Emitter::newBlock(Block* dominator, double frequency) {
  places_.push_back({dominator, dominator != nullptr ? placeOf(dominator).depth + 1 : 0});
  return graph_.newBlock(frequency);
}

void Emitter::resume(Path path) {
  path_ = std::move(path);
  if (isDead()) return;
  dominators_.resize(placeOf(path_.block).depth + 1);
  for (const Block* block = path_.block; block != nullptr; block = placeOf(block).dominator) {
    if (std::exchange(dominators_[placeOf(block).depth], block) == block) break;
  }
}

bool Emitter::dominatesHere(const Block* block) const {
  if (block->id < firstBlockId_) return true;
  const uint32_t depth = placeOf(block).depth;
  return depth < dominators_.size() && dominators_[depth] == block;
}

Block* Emitter::commonDominator(Block* first, Block* second) const {
  while (first != second) {
    Block*& deeper = placeOf(first).depth > placeOf(second).depth ? first : second;
    deeper = placeOf(deeper).dominator;
  }
  return first;
}

// If there is none, the node is noted for next time.
Node* Emitter::findEqual(Node* node) {
  uint64_t key = static_cast<uint64_t>(node->op);
  for (Node* input : node->inputs) {
    key = std::rotl(key, 24) + input->unrefined()->id;
  }
  for (auto [place, end] = values_.equal_range(key); place != end; ++place) {
    if (dominatesHere(place->second->block) && computeTheSame(*place->second, *node)) return place->second;
  }
  values_.emplace(key, node);
  return nullptr;
}

Node* Emitter::add(Node* node) {
  if (isDead()) return node;
  for (Use& input : node->inputs) {
    input = known(input);
  }
  if (Node* folded = fold(graph_, facts_, node); folded != node) return known(folded);
  if (isRepeatable(node)) {
    if (Node* older = findEqual(node)) return known(older);
  }
  if (mayChangeFields(node)) forgetFields();
  if (!node->is(Op::Refine) && !node->is(Op::Increment)) ++size_;
  return path_.block->append(node);
}

Node* Emitter::add(Op op, Type type, std::initializer_list<Node*> inputs) {
  return add(graph_.newNode(op, type, inputs));
}

Node* Emitter::compare(Condition condition, Node* first, Node* second) {
  Node* node = graph_.newNode(Op::Compare, Type::Bool, {first, second});
  node->condition = condition;
  return add(node);
}

Node* Emitter::hasClass(Node* object, ClassId klass) {
  return compare(Condition::Equal, classOf(object), graph_.classConstant(klass));
}

Node* Emitter::narrow(Node* value, JavaType type) {
  if (type == JavaType::Boolean) return binary(Op::And, value, graph_.intConstant(1));
  if (classfile::stackType(type) == type) return value;
  Node* node = graph_.newNode(Op::Narrow, Type::Int, {value});
  node->access.storage = type;
  return add(node);
}

Node* Emitter::callLeaf(Leaf leaf, std::initializer_list<Node*> arguments) {
  Node* call = graph_.newNode(Op::CallLeaf, typeOf(infoOf(leaf).result()), arguments);
  call->immediate = static_cast<int64_t>(leaf);
  return add(call);
}

Node* Emitter::load(Access access, Node* base, Node* index, RefType type, Node* guard) {
  const bool isPlainField = isField(access.alias) && access.order == Order::Plain;
  if (isPlainField) {
    for (const FieldValue& field : path_.fields) {
      if (field.object != base->unrefined() || field.alias != access.alias) continue;
      if (!field.hasPassedWrites || facts_.assumeNotRewritten(fieldOf(access.alias)))
        return known(field.value);
    }
  }
  Node* node = graph_.newNode(Op::Load, typeOf(access.storage),
                              {base, index != nullptr ? index : graph_.intConstant(0)});
  node->access = access;
  node->refType = type;
  node->guard = guard;
  Node* value = add(node);
  if (isPlainField && value == node) remember({base->unrefined(), access.alias, value, false});
  return value;
}

void Emitter::store(Access access, Node* base, Node* index, Node* value) {
  Node* node =
      graph_.newNode(Op::Store, Type::Void, {base, index != nullptr ? index : graph_.intConstant(0), value});
  node->access = access;
  add(node);
  Node* object = base->unrefined();
  // Unsafe, at an offset that may have been found by other means than asking.
  if (access.alias == Alias::Any)
    std::erase_if(path_.fields, [&](const FieldValue& field) { return field.object == object; });
  if (!isField(access.alias)) return;
  std::erase_if(path_.fields, [&](const FieldValue& field) {
    const bool areBothNew = field.object->is(Op::NewInstance) && object->is(Op::NewInstance);
    return field.alias == access.alias && (field.object == object || !(areBothNew || field.isFinal));
  });
  for (FieldValue& field : path_.fields) {
    field.hasPassedWrites |= field.alias == access.alias && !object->is(Op::NewInstance);
  }
  if (access.order == Order::Plain) remember({object, access.alias, value, false});
}

Node* Emitter::loadMetadata(Node* base, size_t offset, JavaType storage, RefType type) {
  return load({.storage = storage, .alias = Alias::Immutable, .offset = static_cast<int32_t>(offset)}, base,
              nullptr, type);
}

Node* Emitter::mirrorOf(Node* klass) {
  const ClassId mirrorClass = facts_.classNamed(ClassId::None, "java/lang/Class");
  return loadMetadata(klass, graph_.target.layout.klass.mirror, JavaType::Reference,
                      {mirrorClass, true, true});
}

void Emitter::rememberFinal(Node* object, Alias alias, Node* value) {
  std::erase_if(path_.fields, [&](const FieldValue& field) {
    return field.object == object->unrefined() && field.alias == alias;
  });
  remember({object->unrefined(), alias, value, true});
}

void Emitter::remember(FieldValue field) {
  if (isDead()) return;
  if (path_.fields.size() == kMostKnownFields) path_.fields.erase(path_.fields.begin());
  path_.fields.push_back(field);
}

void Emitter::forgetFields() {
  std::erase_if(path_.fields, [](const FieldValue& field) { return !field.isFinal; });
  for (FieldValue& field : path_.fields) {
    field.hasPassedWrites = true;
  }
}

Node* Emitter::known(Node* value) const {
  if (value == nullptr || value->type != Type::Ref) return value;
  const auto found = refinements_.find(value->unrefined());
  if (found == refinements_.end()) return value;
  // Each refines the one that was known before it, so the newest says the most.
  for (size_t index = found->second.size(); index-- > 0;) {
    if (dominatesHere(found->second[index]->block)) return found->second[index];
  }
  return value->unrefined();
}

Node* Emitter::refine(Node* value, RefType type, Node* guard) {
  if (isDead()) return value;
  Node* node = graph_.newNode(Op::Refine, Type::Ref, {value});
  node->refType = type;
  node->guard = guard;
  Node* result = add(node);
  if (result == node) refinements_[node->unrefined()].push_back(node);
  return result;
}

// Also says whether the condition is the test itself, and not its opposite.
std::pair<Emitter::Test, bool> Emitter::testOf(Node* condition) {
  using enum Condition;
  if (condition->is(Op::Not)) return {{condition->input(0), nullptr, Equal}, false};
  if (!condition->is(Op::Compare)) return {{condition, nullptr, Equal}, true};
  const Condition asked = condition->condition;
  const Condition normal = std::min(asked, negated(asked, condition->input(0)->type));
  return {{condition->input(0)->unrefined(), condition->input(1)->unrefined(), normal}, normal == asked};
}

const Emitter::Outcome* Emitter::findOutcome(const Test& test) const {
  for (auto [place, end] = outcomes_.equal_range(test); place != end; ++place) {
    if (dominatesHere(place->second.block)) return &place->second;
  }
  return nullptr;
}

std::optional<bool> Emitter::truthOf(Node* condition) const {
  if (isDead()) return true;
  if (condition->is(Op::Constant)) return condition->immediate != 0;
  const auto [test, isItself] = testOf(condition);
  const Outcome* outcome = findOutcome(test);
  return outcome != nullptr ? std::optional(outcome->holds == isItself) : std::nullopt;
}

Node* Emitter::guardOf(Node* condition) const {
  const Outcome* outcome = isDead() ? nullptr : findOutcome(testOf(condition).first);
  return outcome != nullptr ? outcome->guard : nullptr;
}

void Emitter::learn(Node* condition, Node* guard) {
  if (isDead()) return;
  const auto [test, isItself] = testOf(condition);
  outcomes_.emplace(test, Outcome{path_.block, isItself, guard});
  learnType(condition, guard);
}

void Emitter::learnType(Node* condition, Node* guard) {
  const bool isCompare = condition->is(Op::Compare);
  if (!isCompare && !condition->is(Op::IsSubtype)) return;
  Node* left = condition->input(0);
  const Node* right = condition->input(1);
  if (right->isNull() && condition->condition == Condition::NotEqual) {
    refine(left, {.isNonNull = true}, guard);
  } else if (left->is(Op::ClassOf) && right->is(Op::ClassConstant) &&
             condition->condition == Condition::Equal) {
    refine(left->input(0), {.klass = right->classId(), .isExact = isCompare, .isNonNull = true}, guard);
  }
}

Node* Emitter::guard(Node* condition, DeoptReason reason, FrameState* state) {
  Node* node = graph_.newNode(Op::Guard, Type::Void, {condition});
  node->reason = reason;
  node->state = state;
  add(node);
  learn(condition, node);
  return node;
}

Emitter::Path Emitter::fork(Node* condition, double probability) {
  if (const std::optional<bool> truth = truthOf(condition)) return *truth ? Path() : suspend();
  const double probabilities[] = {probability, 1 - probability};
  std::vector<Path> paths = terminate(graph_.newNode(Op::Branch, Type::Void, {condition}), probabilities);

  // The opposite is needed only to learn from, so it joins no block.
  resume(std::move(paths[1]));
  learn(fold(graph_, facts_, graph_.newNode(Op::Not, Type::Bool, {condition})));
  Path otherwise = suspend();
  resume(std::move(paths[0]));
  learn(condition);
  return otherwise;
}

std::vector<Emitter::Path> Emitter::terminate(Node* terminator, std::span<const double> probabilities) {
  std::vector<Path> paths(probabilities.size());
  if (isDead()) return paths;
  add(terminator);
  const Path ended = suspend();
  for (size_t index = 0; index < paths.size(); ++index) {
    paths[index] = {newBlock(ended.block, ended.block->frequency * probabilities[index]), ended.fields};
    ended.block->addSuccessor(paths[index].block, static_cast<float>(probabilities[index]));
  }
  return paths;
}

void Emitter::leaveTo(Join& join, std::vector<Node*> values) {
  if (isDead()) return;
  for (Node*& value : values) {
    value = known(value);
  }
  join.arrivals.push_back({suspend(), std::move(values)});
}

std::vector<Node*> Emitter::enter(Join& join) {
  std::vector<Join::Arrival> arrivals = std::exchange(join.arrivals, {});
  if (arrivals.size() <= 1) {
    resume(arrivals.empty() ? Path() : std::move(arrivals[0].path));
    return arrivals.empty() ? std::vector<Node*>() : std::move(arrivals[0].values);
  }

  Block* dominator = arrivals[0].path.block;
  std::vector<FieldValue> fields = arrivals[0].path.fields;
  for (const Join::Arrival& arrival : arrivals) {
    dominator = commonDominator(dominator, arrival.path.block);
    keepCommon(fields, arrival.path.fields);
  }
  Block* block = newBlock(dominator, 0);
  for (const Join::Arrival& arrival : arrivals) {
    block->frequency += arrival.path.block->frequency;
    arrival.path.block->append(graph_.newNode(Op::Jump, Type::Void));
    arrival.path.block->addSuccessor(block);
  }
  resume({block, std::move(fields)});

  std::vector<Node*> merged(arrivals[0].values.size());
  std::vector<Node*> inputs(arrivals.size());
  for (size_t slot = 0; slot < merged.size(); ++slot) {
    std::ranges::transform(arrivals, inputs.begin(),
                           [&](const Join::Arrival& arrival) { return arrival.values[slot]; });
    merged[slot] = merge(inputs);
  }
  return merged;
}

Node* Emitter::enter(Join& join, Type type) {
  const std::vector<Node*> values = enter(join);
  if (type == Type::Void) return nullptr;
  return values.empty() ? graph_.constant(type, 0) : values[0];
}

Node* Emitter::merge(std::span<Node* const> values) {
  Node* first = values[0];
  const auto isAlike = [&](const Node* value) { return value != nullptr && value->type == first->type; };
  if (first == nullptr || !std::ranges::all_of(values, isAlike)) return nullptr;
  if (std::ranges::all_of(values, [&](const Node* value) { return value == first; })) return first;

  const RefType type = first->type == Type::Ref ? eitherOf(facts_, values) : RefType();
  if (std::ranges::all_of(values, [&](Node* value) { return value->unrefined() == first->unrefined(); })) {
    return type == RefType() ? known(first) : refine(first, type);
  }
  for (Node* phi = path_.block->first; phi != nullptr && phi->is(Op::Phi); phi = phi->next) {
    if (std::ranges::equal(phi->inputs, values, {}, &Use::get)) return phi;
  }
  Node* phi = graph_.newNode(Op::Phi, first->type, values);
  phi->refType = type;
  ++size_;
  return path_.block->insertBefore(path_.block->firstAfterPhis(), phi);
}

Block* Emitter::openLoop(double tripCount, Block* dominator) {
  Block* header = newBlock(dominator != nullptr ? dominator : path_.block, frequency() * tripCount);
  header->tripCount = tripCount;
  forgetFields();
  std::vector<FieldValue> finals = dominator != nullptr ? std::vector<FieldValue>() : path_.fields;
  jumpTo(header);
  resume({header, std::move(finals)});
  return header;
}

void Emitter::jumpTo(Block* target) {
  Block* last = suspend().block;
  last->append(graph_.newNode(Op::Jump, Type::Void));
  last->addSuccessor(target);
}

}  // namespace jkiln::jit
