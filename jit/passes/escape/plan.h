#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "jit/ir/ir.h"

// Escape analysis walks the graph without changing it, and makes a plan. A walk that finds one of its guesses
// wrong notes that among the lessons, and its plan is dropped for that of another walk.
namespace jkiln::jit {

// A field or element of an object.
struct ObjectSlot {
  Access access;
  int32_t index = 0;

  uint32_t offset() const { return access.offset + (index << access.shift); }
  bool operator==(const ObjectSlot& other) const { return offset() == other.offset(); }
};

// An object that is kept in values, or was until it escaped. It is named by its allocation, or by the phi
// that merges several.
struct TrackedObject {
  struct Field {
    ObjectSlot slot;
    Node* value;  // Possibly the name of another.
  };

  Node* name = nullptr;
  const Node* allocation = nullptr;  // A model of it.
  std::vector<Field> fields;         // The others are zero.
  uint32_t lockCount = 0;
  Node* real = nullptr;  // Null while it is virtual.

  bool isShapedLike(const TrackedObject& other) const;
  Node* valueAt(Graph& graph, const ObjectSlot& slot) const;
  void set(const ObjectSlot& slot, Node* value);
};

// The tracked objects at one place in the graph.
struct TrackedHeap {
  std::vector<TrackedObject> objects;
  // The first and the last state since the last side effect. An allocation here can reexecute from either.
  FrameState* firstCheckpoint = nullptr;
  FrameState* lastCheckpoint = nullptr;

  TrackedObject* find(const Node* name);
  TrackedObject* findVirtual(const Node* name);
};

struct Lessons {
  using AtLoop = std::pair<const Block*, const Node*>;  // A header, and the name of an object.

  std::set<const Node*> untracked;  // Allocations and phis that stay as they are.
  std::set<AtLoop> escapingInLoop;
  std::map<AtLoop, std::vector<ObjectSlot>> changingInLoop;
  uint32_t count = 0;

  void leaveAlone(const Node* name) { count += untracked.insert(name).second ? 1 : 0; }
};

class Plan {
 public:
  Plan(Graph& graph, Lessons& lessons) : graph_(graph), lessons_(lessons), values_(graph.nodeCount()) {}

  // What will stand for the node: a value, or the name of an object.
  Node* resolve(Node* node) const {
    return node->id < values_.size() && values_[node->id] != nullptr ? values_[node->id] : node;
  }
  // The node goes. `value` is what it resolves to, if it has a result.
  void remove(Node* node, Node* value = nullptr);
  // Takes that back.
  void keep(Node* node);
  void insertBefore(Node* position, Node* node) { insertions_.emplace_back(position, node); }
  void addPhi(Block* block, Node* phi) { phis_.emplace_back(block, phi); }
  void setInput(Node* node, size_t index, Node* value);
  // Gives the node a state that describes the virtual objects, and returns it.
  FrameState* rewriteState(Node* node, TrackedHeap& heap);

  // The real value of a resolved one. A virtual object is allocated ahead of `position`, with those it holds.
  Node* materialize(Node* value, TrackedHeap& heap, Node* position);
  const std::set<Node*>& removals() const { return removals_; }
  size_t materializationCount() const { return insertions_.size(); }
  // Leaves an object where it is, next time, if it would be allocated nearly as often or in many places.
  void reviewMaterializations();

  // False if there is nothing to do.
  bool apply();

 private:
  struct Materializations {
    double frequency = 0;
    uint32_t places = 0;
  };

  void allocate(TrackedObject& object, TrackedHeap& heap, Node* position, std::vector<TrackedObject*>& group);
  VirtualState describe(const TrackedObject& object, TrackedHeap& heap, std::vector<Node*>& mentioned);

  Graph& graph_;
  Lessons& lessons_;
  std::vector<Node*> values_;
  std::set<Node*> removals_;
  std::vector<std::pair<Node*, Node*>> insertions_;
  std::vector<std::pair<Block*, Node*>> phis_;
  std::vector<std::pair<Use*, Node*>> inputs_;
  std::vector<std::pair<Node*, FrameState*>> states_;
  std::unordered_map<const Node*, Materializations> materializations_;
};

}  // namespace jkiln::jit
