#include "jit/passes/inserter.h"

#include "jit/ir/folding.h"

namespace jkiln::jit {

Node* Inserter::add(Op op, Type type, std::initializer_list<Node*> inputs) {
  return block_->insertBefore(position_, graph_.newNode(op, type, inputs));
}

Node* Inserter::addFolded(Node* node) {
  Node* folded = fold(graph_, facts_, node);
  return folded == node ? block_->insertBefore(position_, node) : folded;
}

Node* Inserter::unary(Op op, Type type, Node* value) { return addFolded(graph_.newNode(op, type, {value})); }

Node* Inserter::binary(Op op, Node* left, Node* right) {
  return addFolded(graph_.newNode(op, left->type, {left, right}));
}

Node* Inserter::constantFor(Op op, const Node* left, int64_t right) {
  const bool isShift = op == Op::Shl || op == Op::Shr || op == Op::UShr;
  return graph_.constant(isShift ? Type::Int : left->type, right);
}

Node* Inserter::compare(Condition condition, Node* left, Node* right) {
  Node* node = graph_.newNode(Op::Compare, Type::Bool, {left, right});
  node->condition = condition;
  return addFolded(node);
}

Node* Inserter::select(Node* condition, Node* ifTrue, Node* ifFalse) {
  return addFolded(graph_.newNode(Op::Select, ifTrue->type, {condition, ifTrue, ifFalse}));
}

Node* Inserter::toLong(Node* value) {
  return value->type == Type::Long ? value : unary(Op::Convert, Type::Long, value);
}

Node* Inserter::load(Node* base, Access access, Node* index) {
  Node* node =
      add(Op::Load, typeOf(access.storage), {base, index != nullptr ? index : graph_.intConstant(0)});
  node->access = access;
  return node;
}

Node* Inserter::store(Node* base, Access access, Node* value, Node* index) {
  Node* node = add(Op::Store, Type::Void, {base, index != nullptr ? index : graph_.intConstant(0), value});
  node->access = access;
  return node;
}

Node* Inserter::callLeaf(Leaf leaf, std::initializer_list<Node*> arguments) {
  Node* call = add(Op::CallLeaf, typeOf(infoOf(leaf).result()), arguments);
  call->immediate = static_cast<int64_t>(leaf);
  return call;
}

Node* Inserter::callRuntime(RuntimeCall call, Type result, std::initializer_list<Node*> arguments,
                            const Node& site) {
  Node* node = add(Op::CallRuntime, result, arguments);
  node->immediate = static_cast<int64_t>(call);
  node->state = site.state;
  node->onThrow = site.onThrow;
  node->refType = site.refType;
  return node;
}

void Inserter::cutBlock() {
  if (join_ != nullptr) return;
  join_ = graph_.splitBefore(position_);
  position_ = nullptr;
}

void Inserter::branch(Node* condition, float probability, Block* ifTrue) {
  Block* ifFalse = graph_.newBlock(block_->frequency * (1 - probability));
  add(Op::Branch, Type::Void, {condition});
  block_->addSuccessor(ifTrue, probability);
  block_->addSuccessor(ifFalse, 1 - probability);
  block_ = ifFalse;
}

Block* Inserter::branchOff(Node* condition, float probability) {
  cutBlock();
  Block* path = graph_.newBlock(block_->frequency * probability);
  branch(condition, probability, path);
  return path;
}

void Inserter::endPathIf(Node* condition, float probability, Node* value) {
  cutBlock();
  branch(condition, probability, join_);
  pathValues_.push_back(value);
}

void Inserter::mergeInto(Block* path) {
  add(Op::Jump, Type::Void);
  block_->addSuccessor(path);
  path->frequency += block_->frequency;
  block_ = path;
}

void Inserter::endPath(Node* value) {
  add(Op::Jump, Type::Void);
  block_->addSuccessor(join_);
  pathValues_.push_back(value);
}

Node* Inserter::join() { return join(pathValues_); }

Node* Inserter::join(std::span<Node* const> values) {
  return join_->insertBefore(join_->first, graph_.newNode(Op::Phi, values.front()->type, values));
}

}  // namespace jkiln::jit
