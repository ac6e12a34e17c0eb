#include "runtime/heap/pools.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "runtime/execution/compiled_method.h"
#include "runtime/loading/loader.h"
#include "runtime/support/arena.h"
#include "runtime/support/options.h"
#include "runtime/support/os.h"

namespace jkiln {
namespace {

std::atomic<void (*)(const CollectionRecord&)> collectionObserver = nullptr;

// Guards the two below.
std::mutex historyMutex;
PoolUsages peaks;
std::array<std::optional<CollectionRecord>, 2> lastCollections;  // By Collection.

// For memory that is committed as it is used.
MemoryUsage grownUsage(size_t usedBytes, size_t maxBytes) {
  return {.usedBytes = usedBytes, .committedBytes = usedBytes, .maxBytes = std::max(usedBytes, maxBytes)};
}

void raisePeaks(const PoolUsages& usages) {
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    if (usages[pool].usedBytes >= peaks[pool].usedBytes) peaks[pool] = usages[pool];
  }
}

}  // namespace

PoolUsages poolUsages() {
  const HeapFigures heap = heapFigures();
  return {heap.young, heap.old, grownUsage(Arena::totalBytes(), loadingOptions().maxMetadataBytes),
          grownUsage(installedCodeBytes(), codeRangeBytes())};
}

MemoryUsage peakUsage(Pool pool) {
  const std::scoped_lock lock(historyMutex);
  raisePeaks(poolUsages());
  return peaks[std::to_underlying(pool)];
}

void resetPeakUsage(Pool pool) {
  const std::scoped_lock lock(historyMutex);
  peaks[std::to_underlying(pool)] = poolUsages()[std::to_underlying(pool)];
}

std::optional<CollectionRecord> lastCollection(Collection kind) {
  const std::scoped_lock lock(historyMutex);
  return lastCollections[std::to_underlying(kind)];
}

void observeCollections(void (*observer)(const CollectionRecord& record)) { collectionObserver = observer; }

CollectionRecorder::CollectionRecorder(Collection kind, std::string_view cause)
    : record_{.kind = kind, .cause = cause, .startNanos = os::monotonicNanos(), .before = poolUsages()} {}

CollectionRecorder::~CollectionRecorder() {
  record_.endNanos = os::monotonicNanos();
  record_.after = poolUsages();
  {
    const std::scoped_lock lock(historyMutex);
    raisePeaks(record_.before);
    std::optional<CollectionRecord>& last = lastCollections[std::to_underlying(record_.kind)];
    record_.number = last ? last->number + 1 : 1;
    last = record_;
  }
  if (const auto observer = collectionObserver.load()) observer(record_);
}

}  // namespace jkiln
