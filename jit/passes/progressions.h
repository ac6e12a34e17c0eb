#pragma once

#include <optional>
#include <vector>

#include "jit/passes/counters.h"
#include "jit/passes/inserter.h"

namespace jkiln::jit {

// A Long that is made of a loop's counter by adding invariants, scaling by constants and widening: the form
// of an offset into a memory segment.
class Progression {
 public:
  static std::optional<Progression> of(const Loops& loops, const Loop& loop, const Counter& counter,
                                       Node* value);

  // How much it changes when the counter grows by one, unless a step wraps around. Its magnitude is below
  // 2^17.
  int64_t scale() const { return scale_; }
  // Its value for another value of Counter::tested.
  Node* at(Inserter& emit, Node* count) const;

 private:
  struct Step {
    Op op;
    Node* operand;  // Null for a Convert.
  };

  std::vector<Step> steps_;  // The last comes first.
  int64_t scale_ = 1;
};

}  // namespace jkiln::jit
