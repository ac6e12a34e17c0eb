#pragma once

#include <cstdint>
#include <optional>

#include "jit/passes/loops.h"
#include "jit/passes/ranges.h"

namespace jkiln::jit {

// An Int or Long that each iteration of a loop steps by a constant, and tests against a limit.
struct Counter {
  Node* phi = nullptr;
  Node* stepped = nullptr;  // The phi plus the stride.
  Node* tested = nullptr;   // One of those two.
  Node* limit = nullptr;    // It need not be invariant.
  int64_t stride = 0;
  bool includesLimit = false;
  Block* test = nullptr;  // Its branch leaves the loop, or goes on to `body`, which has no other predecessor.
  Block* body = nullptr;

  bool rises() const { return stride > 0; }
  // Of `tested` and `limit`, for the loop to go on.
  Condition condition() const;
  // The limit that lies furthest ahead of those from which no step wraps around.
  int64_t safeLimit() const;
  bool mayWrap(const Ranges& ranges) const;
  // No more iterations are completed, if the counter cannot wrap and the loop has a preheader.
  uint64_t mostIterations(const Loop& loop, const Ranges& ranges) const;
};

std::optional<Counter> findCounter(const Loops& loops, const Loop& loop);

// An Int whose value, modulo 2^32, is scale * Counter::tested + constant + a sum of invariants.
struct LinearValue {
  struct Term {
    Node* value;
    int32_t factor;

    bool operator==(const Term&) const = default;
  };

  int32_t scale = 0;
  int32_t constant = 0;
  std::vector<Term> invariants;
};

// Nothing if the value is not of that form, or does not change with the counter.
std::optional<LinearValue> asLinear(const Loops& loops, const Loop& loop, const Counter& counter,
                                    Node* value);

}  // namespace jkiln::jit
