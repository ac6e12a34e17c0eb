#pragma once

#include <array>
#include <cstdint>

#include "runtime/base/mutex.h"
#include "runtime/base/options.h"
#include "runtime/heap/pause.h"
#include "runtime/heap/spaces.h"

namespace jkiln {

struct MemoryUsage {
  static constexpr size_t kUnlimited = SIZE_MAX;  // The beans see -1.

  size_t initialBytes = 0;
  size_t usedBytes = 0;
  size_t committedBytes = 0;
  size_t maxBytes = 0;
};

struct CollectorFigures {
  uint64_t count = 0;
  int64_t pauseNanos = 0;
};

struct HeapFigures {
  MemoryUsage whole;  // For Runtime: totalMemory is committedBytes.
  MemoryUsage young;
  size_t survivorBytes = 0;  // Of its use. The rest is in eden.
  MemoryUsage old;
  std::array<CollectorFigures, kCollectionCount> collections;  // By Collection.
  size_t liveBytes = 0;                                        // At the last marking.
  int64_t lastMarkingNanos = 0;  // On the monotonic clock; at first, when the heap was made.
};

// The figures of the heap, which any thread may read in any state.
class HeapStatistics {
 public:
  HeapStatistics(const HeapOptions& options, size_t maxEdenBytes, const Spaces& spaces);

  HeapFigures figures();

  // The world is stopped.
  void noteSizes(size_t survivorBytes, size_t youngCommittedBytes, size_t leastOldCommittedBytes);
  void noteCollection(Collection kind, int64_t startNanos, int64_t endNanos);

 private:
  const Spaces& spaces_;
  Mutex mutex_{LockRank::HeapFigures};
  // As of the last collection. The young generation's use is that of the survivors.
  HeapFigures figures_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
