#include "runtime/services/management/pools.h"

#include <algorithm>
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

struct CauseName {
  std::string_view own;
  std::string_view known;
};

constexpr auto kCauseNames = std::to_array<CauseName>({
    {"System.gc", kExplicitCause},
    {"metadata", "Metadata GC Threshold"},
    {"diagnostic command", "Diagnostic Command"},
    {"heap dump", "Heap Dump Initiated GC"},
    {"histogram", "Heap Inspection Initiated GC"},
    {"agent", "JvmtiEnv ForceGarbageCollection"},
    {"idle", "G1 Periodic Collection"},
});

std::string_view causeOf(const Pause& pause) {
  const auto* row = std::ranges::find(kCauseNames, pause.cause, &CauseName::own);
  if (row != kCauseNames.end()) return row->known;
  return pause.kind == Collection::Full ? "G1 Compaction Pause" : "G1 Evacuation Pause";
}

}  // namespace

MemoryUsage PoolUsages::heap() const {
  MemoryUsage sum{.maxBytes = of(Pool::Old).maxBytes};
  for (const Pool pool : {Pool::Eden, Pool::Survivor, Pool::Old}) {
    sum.initialBytes += of(pool).initialBytes;
    sum.usedBytes += of(pool).usedBytes;
    sum.committedBytes += of(pool).committedBytes;
  }
  sum.usedBytes = std::min(sum.usedBytes, sum.maxBytes);
  sum.committedBytes = std::min(sum.committedBytes, sum.maxBytes);
  return sum;
}

// Any of the three may take nearly the whole heap. Only one says so, for monitors add the maxima up.
PoolUsages poolUsages() {
  const HeapFigures heap = the<Heap>().figures();
  const MemoryUsage eden{.initialBytes = heap.young.initialBytes,
                         .usedBytes = heap.young.usedBytes - heap.survivorBytes,
                         .committedBytes = heap.young.committedBytes - heap.survivorBytes,
                         .maxBytes = MemoryUsage::kUnlimited};
  return {{eden, grownUsage(heap.survivorBytes, MemoryUsage::kUnlimited), heap.old,
           grownUsage(MetadataArena::totalBytes(), vmOptions().loading.maxMetadataBytes),
           grownUsage(the<CodeRegistry>().installedBytes(), the<CodeRegistry>().index().rangeBytes())}};
}

std::string_view poolName(Pool pool) {
  constexpr std::array kNames = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen", "Metaspace",
                                 "CodeCache"};
  return kNames[std::to_underlying(pool)];
}

std::string_view collectorName(Collection kind) {
  constexpr std::array kNames = {"G1 Young Generation", "G1 Old Generation", "G1 Concurrent GC"};
  return kNames[std::to_underlying(kind)];
}

std::vector<std::string> describePools() {
  const PoolUsages usages = poolUsages();
  std::vector<std::string> lines = {fmt::format(
      " heap   total {}K, used {}K", usages.heap().committedBytes / kKiB, usages.heap().usedBytes / kKiB)};
  for (size_t pool = 0; pool < kPoolCount; ++pool) {
    const size_t maxBytes = usages[pool].maxBytes;
    lines.push_back(
        fmt::format(" {:<18} used {}K, committed {}K{}", poolName(static_cast<Pool>(pool)),
                    usages[pool].usedBytes / kKiB, usages[pool].committedBytes / kKiB,
                    maxBytes == MemoryUsage::kUnlimited ? "" : fmt::format(", max {}K", maxBytes / kKiB)));
  }
  return lines;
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
  current_ = {.cause = causeOf(pause),
              .startNanos = os::monotonicNanos(),
              .processorTime = os::processTime(),
              .before = poolUsages()};
}

void PoolHistory::assignIds() {
  if (current_.kind != Collection::Young) current_.markingStartNanos = std::exchange(markingStartNanos_, 0);
  const bool endsMarking = current_.kind == Collection::Old && current_.markingStartNanos != 0;
  current_.id = endsMarking ? markingId_ : nextId_++;
  if (current_.beginsCycle) {
    markingId_ = nextId_++;
    markingStartNanos_ = current_.endNanos;
  }
  current_.markingId = markingId_;
}

CollectionRecord PoolHistory::endCollection(const Pause& pause) {
  current_.kind = pause.kind;
  // With no goal for pauses, one both begins and ends the marking.
  current_.beginsCycle = pause.beginsCycle && pause.kind == Collection::Young;
  current_.evacuatesOld = pause.evacuatesOld;
  current_.workerCount = pause.workers.count();
  current_.endNanos = os::monotonicNanos();
  const os::ProcessorTime used = os::processTime();
  current_.processorTime = {used.userNanos - current_.processorTime.userNanos,
                            used.systemNanos - current_.processorTime.systemNanos};
  current_.after = poolUsages();
  assignIds();
  const MutexLock lock(mutex_);
  raisePeaks(current_.before);
  std::optional<CollectionRecord>& last = lastCollections_[std::to_underlying(current_.kind)];
  current_.number = last ? last->number + 1 : 1;
  last = current_;
  return current_;
}

}  // namespace jkiln
