#pragma once

#include <cstdint>
#include <span>

#include "runtime/abi/deopt_reason.h"
#include "runtime/model/member.h"

namespace jkiln {

// What is known of an instruction for one chain of calls that leads to it. A chain is named by a key, which
// is the same in every run. The code store holds such keys.

inline constexpr uint64_t kEveryContext = 0;

// The key of the chain that begins at this instruction and goes on as `inner`, which is kEveryContext for the
// innermost frame.
uint64_t contextKey(const Method& method, uint32_t bci, uint64_t inner);

// How many frames, from the innermost, a failure is held against. With none it counts for every caller.
uint32_t framesBlamedFor(DeoptReason reason);

// What one piece of surveying code counts into. It lies in the arena of that code's method.
struct Survey {
  struct Site {
    uint64_t key;
    uint32_t address;  // Of so many counters, or with none of a TypeProfile.
    uint32_t counterCount;
  };

  const Survey* older;
  std::span<const Site> sites;  // By rising key.

  // Null if it has none.
  const Site* find(uint64_t key) const;
};

}  // namespace jkiln
