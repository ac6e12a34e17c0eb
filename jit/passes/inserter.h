#pragma once

#include <concepts>
#include <initializer_list>
#include <vector>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

// Writes new nodes ahead of an existing one, and folds what it can.
class Inserter {
 public:
  Inserter(Graph& graph, Facts& facts, Node* position)
      : graph_(graph), facts_(facts), block_(position->block), position_(position) {}

  // As it is.
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs = {});

  Node* unary(Op op, Type type, Node* value);
  Node* binary(Op op, Node* left, Node* right);
  Node* binary(Op op, Node* left, std::integral auto right) {
    return binary(op, left, constantFor(op, left, right));
  }
  Node* compare(Condition condition, Node* left, Node* right);
  Node* compare(Condition condition, Node* left, std::integral auto right) {
    return compare(condition, left, graph_.constant(left->type, right));
  }
  Node* select(Node* condition, Node* ifTrue, Node* ifFalse);
  // Extends the sign of an Int.
  Node* toLong(Node* value);

  Node* load(Node* base, Access access, Node* index = nullptr);
  Node* store(Node* base, Access access, Node* value, Node* index = nullptr);
  Node* callLeaf(Leaf leaf, std::initializer_list<Node*> arguments);
  // With the state of `site`, and its way with exceptions.
  Node* callRuntime(RuntimeCall call, Type result, std::initializer_list<Node*> arguments, const Node& site);

  // Paths that end where the existing node is, each with a value or all with none.
  // Opens a path for a true condition, and goes on in that for a false one.
  Block* branchOff(Node* condition, float probability);
  void continueIn(Block* path) { block_ = path; }
  // Leads this path to the start of another, which is still empty, and goes on there.
  void mergeInto(Block* path);
  void endPath(Node* value = nullptr);
  // Ends the path for a true condition at once.
  void endPathIf(Node* condition, float probability, Node* value = nullptr);
  // Returns the phi of the values.
  Node* join();
  // Another phi there, of one value for each path, in the order in which they ended.
  Node* join(std::span<Node* const> values);

 private:
  Node* addFolded(Node* node);
  Node* constantFor(Op op, const Node* left, int64_t right);
  void branch(Node* condition, float probability, Block* ifTrue);
  void cutBlock();

  Graph& graph_;
  Facts& facts_;
  Block* block_;
  Node* position_;  // Null once the block has been cut.
  Block* join_ = nullptr;
  std::vector<Node*> pathValues_;
};

}  // namespace jkiln::jit
