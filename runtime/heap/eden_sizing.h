#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "runtime/base/options.h"

namespace jkiln {

// When the heap is nearly full, eden takes this much without leaving room for a copy.
inline constexpr size_t kLastEdenBytes = 256 * kKiB;

// What one young collection did.
struct YoungOutcome {
  size_t edenBytes = 0;  // That were in use.
  bool wasEdenFull = true;
  size_t earlierSurvivorBytes = 0;
  size_t survivorBytes = 0;
  size_t promotedBytes = 0;
  size_t cardCount = 0;
  int64_t pauseNanos = 0;
  int64_t workNanos = 0;     // The part of that in which its first worker had a processor.
  int64_t mutatorNanos = 0;  // Since the collection before.

  size_t copiedBytes() const { return survivorBytes + promotedBytes; }
};

// How large eden should be, for the pause goal and for throughput. It touches nothing.
class EdenSizing {
 public:
  explicit EdenSizing(const HeapOptions& options);

  // `liveBytes` is what the old space is known to need.
  void note(const YoungOutcome& outcome, size_t liveBytes);
  void startOver() { wantedBytes_ = std::min(wantedBytes_, usualBytes_); }

  size_t maxBytes() const { return maxBytes_; }
  size_t wantedBytes() const { return std::min(wantedBytes_, std::max(affordableBytes_, minBytes_)); }
  // Zero while survivors are better promoted at once.
  size_t survivorBytes(size_t edenBytes) const { return promotingCollections_ != 0 ? 0 : edenBytes / 4; }
  size_t lastCopiedBytes() const { return lastCopiedBytes_; }
  size_t lastCardCount() const { return lastCardCount_; }

 private:
  void followGoal(const YoungOutcome& outcome);
  void followThroughput(const YoungOutcome& outcome, size_t liveBytes);
  void grow(double excess);
  void judgeAging(const YoungOutcome& outcome);

  const HeapOptions options_;
  size_t maxBytes_;
  size_t usualBytes_;  // Throughput never asks for less.
  size_t minBytes_;
  size_t wantedBytes_;
  size_t affordableBytes_;  // Within the goal.
  size_t lastCopiedBytes_;
  size_t lastCardCount_ = 0;
  double averageShare_ = 0;  // Of the time, that the work of pauses takes.
  unsigned cheapCollections_ = 0;
  unsigned costlyCollections_ = 0;   // Up by one for a costly collection, and down by one for any other.
  unsigned settledCollections_ = 0;  // Since eden last doubled.
  unsigned promotingCollections_ = 0;
  unsigned futileAgings_ = 0;  // In a row.
};

}  // namespace jkiln
