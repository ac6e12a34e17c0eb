#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/base/mutex.h"
#include "runtime/heap/statistics.h"

// The VM's memory as monitoring tools see it, and what each collection did to it. In any thread state.
namespace jkiln {

enum class Pool : uint8_t { Young, Old, Metadata, Code };
inline constexpr size_t kPoolCount = 4;

// By Pool.
using PoolUsages = std::array<MemoryUsage, kPoolCount>;

PoolUsages poolUsages();

struct CollectionRecord {
  Collection kind = Collection::Young;
  uint64_t number = 0;     // From 1, among those of its kind.
  std::string_view cause;  // A literal.
  int64_t startNanos = 0;  // On the monotonic clock.
  int64_t endNanos = 0;
  PoolUsages before;
  PoolUsages after;
};

class PoolHistory {
 public:
  // A pool shrinks only in a collection, so its peak is its use just before one, or now.
  MemoryUsage peakUsage(Pool pool);
  void resetPeakUsage(Pool pool);

  std::optional<CollectionRecord> lastCollection(Collection kind);

  // The world is stopped.
  void beginCollection(const Pause& pause);
  CollectionRecord endCollection(const Pause& pause);

 private:
  void raisePeaks(const PoolUsages& usages) REQUIRES(mutex_);

  CollectionRecord current_;

  Mutex mutex_{LockRank::PoolHistory};
  PoolUsages peaks_ GUARDED_BY(mutex_);
  std::array<std::optional<CollectionRecord>, kCollectionCount> lastCollections_
      GUARDED_BY(mutex_);  // By Collection.
};

}  // namespace jkiln
