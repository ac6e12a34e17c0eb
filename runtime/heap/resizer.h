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

  // Where the system refuses memory, the heap is taken to be smaller until the next full collection. False if
  // even what is used does not fit.
  [[nodiscard]] bool resizeWithinMeans();
  // The same, but that ends the process.
  void resize();

 private:
  bool tryResize();

  const HeapOptions& options_;
  Sizing& sizing_;
  Spaces& spaces_;
  HeapStatistics& statistics_;
};

}  // namespace jkiln
