#include "runtime/services/management/pools.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "runtime/base/metadata_arena.h"
#include "runtime/base/os.h"
#include "runtime/base/settings.h"
#include "runtime/code/code_registry.h"
#include "runtime/heap/heap.h"

namespace jkiln {
namespace {

// For memory that is committed as it is used.
MemoryUsage grownUsage(size_t usedBytes, size_t maxBytes) {
  return {.usedBytes = usedBytes, .committedBytes = usedBytes, .maxBytes = std::max(usedBytes, maxBytes)};
}

}  // namespace

PoolUsages poolUsages() {
  const HeapFigures heap = the<Heap>().figures();
  return {heap.young, heap.old, grownUsage(MetadataArena::totalBytes(), vmOptions().loading.maxMetadataBytes),
          grownUsage(the<CodeRegistry>().installedBytes(), the<CodeRegistry>().index().rangeBytes())};
}

void PoolHistory::raisePeaks(const PoolUsages& usages) {
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    if (usages[pool].usedBytes >= peaks_[pool].usedBytes) peaks_[pool] = usages[pool];
  }
}

MemoryUsage PoolHistory::peakUsage(Pool pool) {
  const MutexLock lock(mutex_);
  raisePeaks(poolUsages());
  return peaks_[std::to_underlying(pool)];
}

void PoolHistory::resetPeakUsage(Pool pool) {
  const MutexLock lock(mutex_);
  peaks_[std::to_underlying(pool)] = poolUsages()[std::to_underlying(pool)];
}

std::optional<CollectionRecord> PoolHistory::lastCollection(Collection kind) {
  const MutexLock lock(mutex_);
  return lastCollections_[std::to_underlying(kind)];
}

void PoolHistory::beginCollection(const Pause& pause) {
  current_ = {.cause = pause.cause, .startNanos = os::monotonicNanos(), .before = poolUsages()};
}

CollectionRecord PoolHistory::endCollection(const Pause& pause) {
  current_.kind = pause.kind;
  current_.endNanos = os::monotonicNanos();
  current_.after = poolUsages();
  const MutexLock lock(mutex_);
  raisePeaks(current_.before);
  std::optional<CollectionRecord>& last = lastCollections_[std::to_underlying(current_.kind)];
  current_.number = last ? last->number + 1 : 1;
  last = current_;
  return current_;
}

}  // namespace jkiln
