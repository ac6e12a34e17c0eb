#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/os.h"
#include "runtime/heap/statistics.h"

// The VM's memory as monitoring tools see it, and what each collection did to it. In any thread state.
namespace jkiln {

enum class Pool : uint8_t { Eden, Survivor, Old, Metadata, Code };
inline constexpr size_t kPoolCount = 5;

struct PoolUsages : std::array<MemoryUsage, kPoolCount> {
  const MemoryUsage& of(Pool pool) const { return (*this)[std::to_underlying(pool)]; }
  // The sum of the first three.
  MemoryUsage heap() const;
};

PoolUsages poolUsages();

// Tools know a pool, a collector or a cause only by its name, and choose how to read the figures by it. So
// these are the names of HotSpot's G1, which works in much the same way.
std::string_view poolName(Pool pool);
std::string_view collectorName(Collection kind);

// The lines of GC.heap_info.
std::vector<std::string> describePools();

struct CollectionRecord {
  Collection kind = Collection::Young;
  uint64_t number = 0;     // From 1, among those of its kind.
  uint32_t id = 0;         // From 0, among all. A marking has one, which the pause that ends it takes.
  std::string_view cause;  // A literal.
  bool beginsCycle = false;
  bool evacuatesOld = false;
  unsigned workerCount = 1;
  int64_t startNanos = 0;  // On the monotonic clock.
  int64_t endNanos = 0;
  int64_t markingStartNanos = 0;  // Of the marking that it ends or abandons; else 0.
  uint32_t markingId = 0;         // Of that, or of the one that it begins.
  os::ProcessorTime processorTime;
  PoolUsages before;
  PoolUsages after;
};

inline constexpr std::string_view kExplicitCause = "System.gc()";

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
  void assignIds();
  void raisePeaks(const PoolUsages& usages) REQUIRES(mutex_);

  CollectionRecord current_;
  uint32_t nextId_ = 0;
  // Of the marking that is under way.
  int64_t markingStartNanos_ = 0;
  uint32_t markingId_ = 0;

  Mutex mutex_{LockRank::PoolHistory};
  PoolUsages peaks_ GUARDED_BY(mutex_);
  std::array<std::optional<CollectionRecord>, kCollectionCount> lastCollections_
      GUARDED_BY(mutex_);  // By Collection.
};

}  // namespace jkiln
