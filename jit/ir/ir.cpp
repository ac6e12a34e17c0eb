#include "jit/ir/ir.h"

#include <algorithm>

#include "runtime/base/check.h"

namespace jkiln::jit {

Type typeOf(JavaType type) {
  switch (type) {
    case JavaType::Void: return Type::Void;
    case JavaType::Float: return Type::Float;
    case JavaType::Long: return Type::Long;
    case JavaType::Double: return Type::Double;
    case JavaType::Reference: return Type::Ref;
    default: return Type::Int;
  }
}

uint8_t log2Bytes(JavaType type) {
  switch (type) {
    case JavaType::Boolean:
    case JavaType::Byte: return 0;
    case JavaType::Char:
    case JavaType::Short: return 1;
    case JavaType::Long:
    case JavaType::Double: return 3;
    default: return 2;
  }
}

Condition negated(Condition condition, Type operands) {
  using enum Condition;
  const bool floats = isFloating(operands);
  switch (condition) {
    case Equal: return NotEqual;
    case NotEqual: return Equal;
    case Less: return floats ? AboveOrEqual : GreaterOrEqual;
    case LessOrEqual: return floats ? Above : Greater;
    case Greater: return floats ? BelowOrEqual : LessOrEqual;
    case GreaterOrEqual: return floats ? Below : Less;
    case Below: return floats ? GreaterOrEqual : AboveOrEqual;
    case BelowOrEqual: return floats ? Greater : Above;
    case Above: return floats ? LessOrEqual : BelowOrEqual;
    case AboveOrEqual: return floats ? Less : Below;
  }
  return condition;
}

Condition swapped(Condition condition) {
  using enum Condition;
  switch (condition) {
    case Less: return Greater;
    case LessOrEqual: return GreaterOrEqual;
    case Greater: return Less;
    case GreaterOrEqual: return LessOrEqual;
    case Below: return Above;
    case BelowOrEqual: return AboveOrEqual;
    case Above: return Below;
    case AboveOrEqual: return BelowOrEqual;
    default: return condition;
  }
}

bool Node::needsBarrier() const {
  const bool writes = is(Op::Store) || is(Op::Exchange) || is(Op::CompareExchange);
  return writes && access.storage == JavaType::Reference && input(0)->type == Type::Ref && !skipsBarrier &&
         !inputs.back()->isNull();
}

Node* Node::unrefined() {
  Node* value = this;
  while (value->is(Op::Refine)) {
    value = value->input(0);
  }
  return value;
}

void Node::remove() {
  if (block == nullptr) return;
  (previous != nullptr ? previous->next : block->first) = next;
  (next != nullptr ? next->previous : block->last) = previous;
  block = nullptr;
}

void Node::replaceWith(Node* other) {
  JKILN_CHECK(Use(other) != this && !has(trait::kConstant));
  remove();
  replacement = other;
}

size_t Block::indexOfPredecessor(const Block* predecessor) const {
  const auto found = std::ranges::find(predecessors, predecessor);
  JKILN_CHECK(found != predecessors.end());
  return static_cast<size_t>(found - predecessors.begin());
}

Node* Block::firstAfterPhis() const {
  Node* node = first;
  while (node != nullptr && node->is(Op::Phi)) {
    node = node->next;
  }
  return node;
}

Node* Block::insertBefore(Node* position, Node* node) {
  JKILN_CHECK(node->block == nullptr && (position == nullptr || position->block == this));
  Node*& before = position != nullptr ? position->previous : last;
  if (const Node* neighbour = position != nullptr ? position : last;
      node->origin == Origin::kUnknown && neighbour != nullptr)
    node->origin = neighbour->origin;
  node->block = this;
  node->next = position;
  node->previous = before;
  (before != nullptr ? before->next : first) = node;
  before = node;
  return node;
}

void Block::addSuccessor(Block* target, float probability) {
  successors.push_back({target, probability});
  target->predecessors.push_back(this);
}

void Block::removePredecessor(size_t index) {
  const auto position = static_cast<ptrdiff_t>(index);
  predecessors.erase(predecessors.begin() + position);
  for (Node* phi = first; phi != nullptr && phi->is(Op::Phi); phi = phi->next) {
    std::shift_left(phi->inputs.begin() + position, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
}

Block* Graph::newBlock(double frequency) {
  Block* block = allBlocks_.emplace_back(std::make_unique<Block>()).get();
  block->id = blockCount() - 1;
  block->frequency = frequency;
  blocks.push_back(block);
  return block;
}

Node* Graph::newNode(Op op, Type type, std::span<Node* const> inputs) {
  Node* node = create<Node>();
  node->op = op;
  node->type = type;
  node->id = nodeCount_++;
  node->origin = currentOrigin;
  node->inputs = newArray<Use>(inputs.size());
  std::ranges::copy(inputs, node->inputs.begin());
  return node;
}

namespace {

template <typename T>
std::span<T> copyOf(Graph& graph, std::span<T> source, size_t spare = 0) {
  const std::span<T> copy = graph.newArray<T>(source.size() + spare);
  std::ranges::copy(source, copy.begin());
  return copy;
}

}  // namespace

Node* Graph::copyNode(const Node& node) {
  Node* copy = create<Node>();
  *copy = node;
  copy->id = nodeCount_++;
  copy->inputs = copyOf(*this, node.inputs);
  copy->block = nullptr;
  copy->previous = copy->next = copy->replacement = nullptr;
  return copy;
}

void Graph::addInput(Node* node, Node* input) {
  node->inputs = copyOf(*this, node->inputs, 1);
  node->inputs.back() = input;
}

FrameState* Graph::copyState(const FrameState& state) {
  auto* copy = create<FrameState>();
  *copy = state;
  copy->locals = copyOf(*this, state.locals);
  copy->stack = copyOf(*this, state.stack);
  copy->locks = copyOf(*this, state.locks);
  copy->objects = copyOf(*this, state.objects);
  for (VirtualState& object : copy->objects) {
    object.fields = copyOf(*this, object.fields);
  }
  return copy;
}

Node* Graph::intern(Op op, Type type, int64_t immediate) {
  Node*& node = constants_[{immediate, op, type}];
  if (node == nullptr) {
    node = newNode(op, type);
    node->immediate = immediate;
  }
  return node;
}

Node* Graph::constant(Type type, int64_t immediate) {
  const bool isNarrow = type == Type::Int || type == Type::Float;
  return intern(Op::Constant, type, isNarrow ? static_cast<int32_t>(immediate) : immediate);
}

Node* Graph::classConstant(ClassId klass) {
  return intern(Op::ClassConstant, Type::Int, static_cast<int64_t>(klass));
}

Node* Graph::methodConstant(MethodId callee) {
  return intern(Op::MethodConstant, Type::Int, static_cast<int64_t>(callee));
}

Node* Graph::externalConstant(ExternalAddress address) {
  return intern(Op::ExternalConstant, Type::Int, static_cast<int64_t>(address));
}

Node* Graph::objectConstant(ObjectId object, ClassId klass) {
  Node* node = intern(Op::ObjectConstant, Type::Ref, static_cast<int64_t>(object));
  node->refType = {.klass = klass, .isExact = true, .isNonNull = true};
  return node;
}

Block* Graph::splitBefore(Node* node) {
  Block* head = node->block;
  Block* tail = newBlock(head->frequency);
  tail->first = node;
  tail->last = head->last;
  head->last = node->previous;
  (node->previous != nullptr ? node->previous->next : head->first) = nullptr;
  node->previous = nullptr;
  for (Node* moved : *tail) {
    moved->block = tail;
  }
  tail->successors.swap(head->successors);
  for (const Edge& edge : tail->successors) {
    std::ranges::replace(edge.target->predecessors, head, tail);
  }
  return tail;
}

Block* Graph::splitEdge(Block* from, size_t successor) {
  Edge& edge = from->successors[successor];
  Block* middle = newBlock(from->frequency * edge.probability);
  middle->append(newNode(Op::Jump, Type::Void));
  middle->predecessors.push_back(from);
  middle->successors.push_back({edge.target, 1});
  std::ranges::replace(edge.target->predecessors, from, middle);
  edge.target = middle;
  return middle;
}

void Graph::sortBlocks() {
  struct Visit {
    Block* block;
    size_t successorsLeft;
  };
  std::vector<uint8_t> isReached(blockCount());
  std::vector<Visit> path = {{entry(), entry()->successors.size()}};
  isReached[entry()->id] = 1;
  blocks.clear();
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.successorsLeft == 0) {
      blocks.push_back(visit.block);
      path.pop_back();
      continue;
    }
    Block* next = visit.block->successor(--visit.successorsLeft);
    if (std::exchange(isReached[next->id], 1) == 0) path.push_back({next, next->successors.size()});
  }
  std::ranges::reverse(blocks);

  for (Block* block : blocks) {
    for (size_t index = block->predecessors.size(); index-- > 0;) {
      if (isReached[block->predecessors[index]->id] == 0) block->removePredecessor(index);
    }
  }
}

}  // namespace jkiln::jit
