#include "runtime/heap/statistics.h"

#include <algorithm>

#include "runtime/base/os.h"

namespace jkiln {

HeapStatistics::HeapStatistics(const HeapOptions& options, size_t maxEdenBytes, const Spaces& spaces)
    : spaces_(spaces) {
  const size_t initialYoungBytes = std::min(options.initialBytes / 3, maxEdenBytes);
  figures_ = {.whole = {.initialBytes = options.initialBytes, .maxBytes = options.maxBytes},
              .young = {.initialBytes = initialYoungBytes, .maxBytes = options.maxBytes},
              .old = {.initialBytes = options.initialBytes - initialYoungBytes, .maxBytes = options.maxBytes},
              .lastMarkingNanos = os::monotonicNanos()};
}

HeapFigures HeapStatistics::figures() {
  const MutexLock lock(mutex_);
  HeapFigures figures = figures_;
  const auto setUsed = [](MemoryUsage& usage, size_t bytes) {
    usage.usedBytes = std::min(bytes, usage.maxBytes);
    usage.committedBytes = std::clamp(usage.committedBytes, usage.usedBytes, usage.maxBytes);
  };
  setUsed(figures.young, figures_.young.usedBytes + spaces_.eden.usedBytes());
  figures.survivorBytes = std::min(figures_.young.usedBytes, figures.young.usedBytes);
  figures.old.committedBytes = std::max(figures.old.committedBytes, spaces_.old.regions.residentBytes());
  setUsed(figures.old, spaces_.old.usedBytes());
  figures.whole.committedBytes = figures.young.committedBytes + figures.old.committedBytes;
  setUsed(figures.whole, figures.young.usedBytes + figures.old.usedBytes);
  return figures;
}

void HeapStatistics::noteSizes(size_t survivorBytes, size_t youngCommittedBytes,
                               size_t leastOldCommittedBytes) {
  const MutexLock lock(mutex_);
  figures_.young.usedBytes = survivorBytes;
  figures_.young.committedBytes = youngCommittedBytes;
  figures_.old.committedBytes = leastOldCommittedBytes;
}

void HeapStatistics::noteCollection(Collection kind, int64_t startNanos, int64_t endNanos) {
  const MutexLock lock(mutex_);
  CollectorFigures& collector = figures_.collections[std::to_underlying(kind)];
  ++collector.count;
  collector.pauseNanos += endNanos - startNanos;
  if (kind == Collection::Young) return;
  figures_.liveBytes = spaces_.usedBytes();
  figures_.lastMarkingNanos = endNanos;
}

}  // namespace jkiln
