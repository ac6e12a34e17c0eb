#pragma once

#include <span>
#include <vector>

#include "jit/passes/escape/plan.h"

namespace jkiln::jit {

// Joins the heaps of the paths that meet in a block. Each predecessor has no other successor.
class HeapMerge {
 public:
  struct Arrival {
    size_t predecessor;
    TrackedHeap* heap;
  };

  // A loop's header has one arrival, and guesses that the loop changes only what the lessons say.
  HeapMerge(Graph& graph, Plan& plan, Lessons& lessons, Block* block, std::span<Node* const> live,
            std::vector<Arrival> arrivals);

  const TrackedHeap& result() const { return result_; }
  // Completes a header's phis for one back edge, and tests its guesses.
  void closeLoop(Arrival latch);

 private:
  struct FieldPhi {
    Node* name;
    ObjectSlot slot;
    Node* phi;
  };

  bool isLoop() const { return arrivals_.size() != block_->predecessors.size(); }
  Node* materialize(Node* value, Arrival arrival);
  Node* inputOf(const Node* phi, Arrival arrival) const {
    return plan_.resolve(phi->input(arrival.predecessor));
  }

  void attempt(std::span<Node* const> live);
  void mergeCheckpoints();
  Node* commonObject(const Node* phi) const;
  void carry(Node* name);
  bool tryMergeObjects(Node* phi);
  void mergeFields(Node* name, const std::vector<Node*>& sources);
  Node* newPhi(const std::vector<Node*>& values);
  void finish();

  Node* sourceOf(Node* name, Arrival latch) const;
  void checkGuesses(const TrackedObject& guessed, Arrival latch, std::vector<Node*>& taken);

  Graph& graph_;
  Plan& plan_;
  Lessons& lessons_;
  Block* block_;
  std::vector<Arrival> arrivals_;

  // Of the last attempt.
  TrackedHeap result_;
  std::vector<Node*> newPhis_;
  std::vector<FieldPhi> fieldPhis_;
  std::vector<Node*> realPhis_;
  std::vector<Node*> objectPhis_;
};

}  // namespace jkiln::jit
