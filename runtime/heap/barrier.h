#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/abi/card_table.h"

// The barrier on stores of references, for all C++. Only the heap's own files use it.

namespace jkiln {

// A variable of its own, so that the barrier is one load from it. Spaces sets it.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): see above.
inline uintptr_t cardTableBias = 0;

inline uint8_t* cardOf(uintptr_t address) {
  return reinterpret_cast<uint8_t*>(cardTableBias + (address >> kCardShift));
}

// Follows each store of a reference. One cache line holds the cards of 32 KiB, and a write would take it away
// from the other processors, so a dirty card is left alone.
inline void writeBarrier(const void* slot) {
  uint8_t* card = cardOf(reinterpret_cast<uintptr_t>(slot));
  if (__atomic_load_n(card, __ATOMIC_RELAXED) != kDirtyCard)
    __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED);
}

// The same for stores to any of [start, start + bytes).
inline void writeBarrier(const void* start, size_t bytes) {
  if (bytes == 0) return;
  const auto first = reinterpret_cast<uintptr_t>(start);
  for (uintptr_t card = first >> kCardShift; card <= (first + bytes - 1) >> kCardShift; ++card) {
    writeBarrier(reinterpret_cast<const void*>(card << kCardShift));
  }
}

}  // namespace jkiln
