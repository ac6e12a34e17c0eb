#pragma once

#include "runtime/heap/sizing.h"
#include "runtime/heap/spaces.h"
#include "runtime/heap/statistics.h"

namespace jkiln {

// Gives the spaces the sizes that Sizing has chosen, as far as the system has the memory. The world is
// stopped.
class Resizer {
 public:
  Resizer(const HeapOptions& options, Sizing& sizing, Spaces& spaces, HeapStatistics& statistics)
      : options_(options), sizing_(sizing), spaces_(spaces), statistics_(statistics) {}

  // Where the system refuses memory, the heap is taken to be smaller until the next marking. False if even
  // what is used does not fit. Eden leaves room for an array of `awaitedBytes`.
  [[nodiscard]] bool resize(size_t awaitedBytes = 0);
  // Returns to the system the young generation's memory, less what -Xms asks for.
  void emptyEden();

  // These are also for a thread in the Java state.
  HeapUse use() const;
  // With so much, the heap stays within its maximum whatever survives.
  size_t mostOldFootprintBytes() const;
  // What the old space may keep of the system's memory: for good, or until the next cycle is due.
  size_t leastOldResidentBytes() const;
  size_t usualOldResidentBytes() const;
  // Returns free regions to the system, if the heap has more than its maximum of memory.
  void keepWithinMaximum();

 private:
  bool tryResize(size_t awaitedBytes);
  size_t youngResidentBytes() const;

  const HeapOptions& options_;
  Sizing& sizing_;
  Spaces& spaces_;
  HeapStatistics& statistics_;
};

}  // namespace jkiln
