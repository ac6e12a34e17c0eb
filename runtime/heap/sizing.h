#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/heap/eden_sizing.h"

namespace jkiln {

// The heap at one moment.
struct HeapUse {
  size_t oldBytes = 0;  // As OldSpace has these four.
  size_t oldFootprintBytes = 0;
  size_t holeBytes = 0;
  uint64_t oldAllocatedBytes = 0;
  size_t survivorBytes = 0;
};

// What a marking or a full collection found, and took.
struct MarkingOutcome {
  size_t earlierOldBytes = 0;
  size_t liveBytes = 0;
  int64_t nanos = 0;
};

// Shares the heap's maximum out between the generations, and decides when the old one is collected. It
// touches nothing.
class Sizing {
 public:
  explicit Sizing(const HeapOptions& options)
      : eden(options), options_(options), maxBytes_(options.maxBytes) {}

  EdenSizing eden;

  // `use` is that after it.
  void noteYoungCollection(const YoungOutcome& outcome, const HeapUse& use);
  void noteMarking(const MarkingOutcome& outcome);

  // That of the options, unless it has been lowered since the last marking.
  size_t maxBytes() const { return maxBytes_; }
  // Halves the room beyond what is used. False if there was none.
  bool lowerMaximum(size_t usedBytes);

  // As large as is wanted, if the heap then still has room for a copy of every young object.
  size_t edenBytes(const HeapUse& use) const;
  // What the old space may hold before a cycle begins, however large the heap.
  size_t oldLimitBytes() const;
  // The most that the old space may take while eden keeps its size.
  size_t mostOldFootprintBytes() const;

  bool wantsCycle(const HeapUse& use) const;
  // Whether the old space is short of regions, so that even fairly full ones are worth evacuating.
  bool isShortOfRegions(const HeapUse& use) const { return use.oldFootprintBytes > mostOldFootprintBytes(); }
  // While marking: the least time for each byte that the program allocates, if the old space is not to run
  // out first. Zero if it is not in danger.
  double nanosPerAllocatedByte(const HeapUse& use, size_t markedBytes, int64_t elapsedNanos) const;
  // Whether allocation has to wait until the old space has been collected.
  bool isExhausted(const HeapUse& use) const;
  // Whether a program can go on with this much alive, rather than do nothing but collect.
  bool leavesRoom(size_t liveBytes) const { return liveBytes + maxBytes_ / 128 <= maxBytes_; }

  int64_t lastMarkingNanos() const { return markingNanos_; }
  unsigned workerCount(size_t copiedBytes, size_t threadCount) const;

 private:
  size_t headroomBytes() const { return maxBytes_ - std::min(liveBytes_, maxBytes_); }
  double roomBytes(const HeapUse& use) const;
  double expectedMarkingNanos(const HeapUse& use) const {
    return markingNanosPerByte_ * static_cast<double>(use.oldBytes);
  }

  const HeapOptions options_;
  size_t maxBytes_;
  size_t liveBytes_ = 0;  // At the last marking.
  int64_t markingNanos_ = 0;
  double markingNanosPerByte_ = 1;  // Of the old space as it began.
  int64_t nanosSinceMarking_ = 0;
  int64_t crampedPauseNanos_ = 0;  // Young pauses since then for which eden was much smaller than wanted.
  uint64_t oldAllocatedBytes_ = 0;
  // Sums over the latest young collections, of which older ones count less.
  double recentNanos_ = 1;
  double recentEdenBytes_ = 1;
  double recentOldBytes_ = 0;
};

}  // namespace jkiln
