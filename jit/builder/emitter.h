#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

// One for each value, whatever its size. The receiver is the first.
using Arguments = std::span<Node* const>;

// The probability of a path that is compiled, but should not be taken.
inline constexpr double kRare = 1.0 / 4096;

// Appends nodes along one path at a time, and leaves out what is already known there: values, outcomes of
// tests, types and the content of fields. Once the path has ended the emitter is dead, and drops what it is
// given.
class Emitter {
 public:
  struct FieldValue {
    Node* object;  // Unrefined.
    Alias alias;
    Node* value;
    bool isFinal;                  // Not even a call changes it, unless by reflection.
    bool hasPassedWrites = false;  // So only that keeps it known.
  };

  // The open end of a path. It is dead if it has no block.
  struct Path {
    Block* block = nullptr;
    std::vector<FieldValue> fields;
  };

  // Paths that will meet, each with as many values.
  struct Join {
    struct Arrival {
      Path path;
      std::vector<Node*> values;
    };

    std::vector<Arrival> arrivals;
  };

  // It begins the graph, or goes on from the open end of a block that others have written.
  Emitter(Graph& graph, Facts& facts, Block* openBlock = nullptr);
  // For each value from outside its own blocks, before anything is added.
  void import(Node* value);

  bool isDead() const { return path_.block == nullptr; }
  double frequency() const { return isDead() ? 0 : path_.block->frequency; }
  // The nodes so far that are likely to become code.
  uint32_t size() const { return size_; }

  // Returns what stands for the node, which may be an older one.
  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs = {});
  // Its type is that of `first`.
  Node* binary(Op op, Node* first, Node* second) { return add(op, first->type, {first, second}); }
  Node* compare(Condition condition, Node* first, Node* second);
  Node* negate(Node* condition) { return add(Op::Not, Type::Bool, {condition}); }
  Node* isNonNull(Node* value) { return compare(Condition::NotEqual, value, graph_.null()); }
  Node* classOf(Node* object) { return add(Op::ClassOf, Type::Int, {object}); }
  Node* lengthOf(Node* array) { return add(Op::ArrayLength, Type::Int, {array}); }
  Node* isSubtype(Node* klass, Node* target) { return add(Op::IsSubtype, Type::Bool, {klass, target}); }
  Node* hasClass(Node* object, ClassId klass);
  Node* toInt(Node* condition) { return add(Op::ZeroExtend, Type::Int, {condition}); }
  Node* toLong(Node* value) { return add(Op::Convert, Type::Long, {value}); }
  // As a store of that type would leave it.
  Node* narrow(Node* value, JavaType type);
  Node* callLeaf(Leaf leaf, std::initializer_list<Node*> arguments);

  // A null index is 0.
  Node* load(Access access, Node* base, Node* index = nullptr, RefType type = {}, Node* guard = nullptr);
  void store(Access access, Node* base, Node* index, Node* value);
  // From a Class, a Method or a Field.
  Node* loadMetadata(Node* base, size_t offset, JavaType storage, RefType type = {});
  Node* mirrorOf(Node* klass);
  // The field holds the value here, and will for as long as Facts::assumeNotRewritten holds.
  void rememberFinal(Node* object, Alias alias, Node* value);

  // The value, with all that is known of it here.
  Node* known(Node* value) const;
  Node* refine(Node* value, RefType type, Node* guard = nullptr);
  std::optional<bool> truthOf(Node* condition) const;
  // For a condition that holds: the Guard that made sure of it, if one did.
  Node* guardOf(Node* condition) const;
  // Takes note that the condition holds from here on.
  void learn(Node* condition, Node* guard = nullptr);

  // The truth of the condition is not known.
  Node* guard(Node* condition, DeoptReason reason, FrameState* state);
  // Goes on where the condition holds, and returns the other path. Either may be dead.
  Path fork(Node* condition, double probability);
  // Ends the path with a terminator. Returns a new path for each successor.
  std::vector<Path> terminate(Node* terminator, std::span<const double> probabilities = {});
  Path suspend() { return std::exchange(path_, {}); }
  void resume(Path path);

  void leaveTo(Join& join, std::vector<Node*> values = {});
  // Goes on after the paths of `join`, and empties it. Returns their merged values; none if it is dead.
  std::vector<Node*> enter(Join& join);
  // The same for one value. If it is dead, the value is a zero.
  Node* enter(Join& join, Type type);

  // Starts a loop's header. `dominator` is null, unless the loop has other entries than this.
  Block* openLoop(double tripCount, Block* dominator);
  // Ends the path at a block that exists. The caller adds an input to each of its phis.
  void jumpTo(Block* target);
  Block* block() const { return path_.block; }

 private:
  struct Place {
    Block* dominator;
    uint32_t depth;
  };
  // A test, in a form that it shares with its opposite.
  using Test = std::tuple<const Node*, const Node*, Condition>;
  struct Outcome {
    const Block* block;
    bool holds;
    Node* guard;
  };

  Block* newBlock(Block* dominator, double frequency);
  const Place& placeOf(const Block* block) const { return places_[block->id - firstBlockId_]; }
  bool dominatesHere(const Block* block) const;
  Block* commonDominator(Block* first, Block* second) const;
  Node* findEqual(Node* node);
  const Outcome* findOutcome(const Test& test) const;
  static std::pair<Test, bool> testOf(Node* condition);
  void learnType(Node* condition, Node* guard);
  Node* merge(std::span<Node* const> values);
  void remember(FieldValue field);
  void forgetFields();

  Graph& graph_;
  Facts& facts_;
  const uint32_t firstBlockId_;  // Older blocks count as dominating all of its own.
  Path path_;
  uint32_t size_ = 0;
  std::vector<Place> places_;             // By block.
  std::vector<const Block*> dominators_;  // Of the current block, by depth.
  std::unordered_multimap<uint64_t, Node*> values_;
  std::unordered_map<const Node*, std::vector<Node*>> refinements_;
  std::multimap<Test, Outcome> outcomes_;
};

}  // namespace jkiln::jit
