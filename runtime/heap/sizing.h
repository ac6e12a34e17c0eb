#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/options.h"
#include "runtime/heap/pause.h"

namespace jkiln {

// What one young collection did.
struct YoungOutcome {
  size_t edenBytes = 0;
  size_t earlierSurvivorBytes = 0;
  size_t survivorBytes = 0;
  size_t promotedBytes = 0;
  int64_t pauseNanos = 0;
  int64_t mutatorNanos = 0;  // Since the collection before.
};

// Decides how large each space is, and when the whole heap is collected. It touches nothing.
class Sizing {
 public:
  explicit Sizing(const HeapOptions& options);

  void noteYoungCollection(const YoungOutcome& outcome);
  void noteFullCollection(size_t liveBytes, int64_t pauseNanos);
  // Lets the old space grow in proportion to what is known to live in it.
  void setOldLimit(size_t liveBytes);

  // That of the options, unless it has been lowered since the last full collection.
  size_t maxBytes() const { return maxBytes_; }
  // Halves the room beyond what is used. False if there was none.
  bool lowerMaximum(size_t usedBytes);

  size_t maxEdenBytes() const { return maxEdenBytes_; }
  // As large as is wanted, if the heap then still has room for a copy of every young object.
  size_t edenBytes(size_t oldBytes, size_t survivorBytes) const;
  // Zero while survivors are better promoted at once.
  size_t survivorBytes(size_t edenBytes) const { return promotingCollections_ != 0 ? 0 : edenBytes / 4; }
  size_t oldLimitBytes() const { return oldLimitBytes_; }
  bool wantsFullCollection(size_t oldBytes) const;
  unsigned workerCount(Collection kind, size_t oldBytes, size_t threadCount) const;
  // Whether a program can go on with this much alive, rather than do nothing but collect.
  bool leavesRoom(size_t liveBytes) const;

 private:
  bool isWorthTidying(size_t oldBytes) const;
  void resizeEden(const YoungOutcome& outcome);

  const HeapOptions options_;
  size_t maxBytes_;
  size_t maxEdenBytes_;
  size_t minEdenBytes_;
  size_t wantedEdenBytes_;
  size_t oldLimitBytes_ = 0;
  size_t lastCopiedBytes_;
  size_t liveBytes_ = 0;  // At the last full collection.
  int64_t nanosSinceFull_ = 0;
  int64_t fullPauseNanos_ = 0;
  int64_t crampedPauseNanos_ = 0;  // Young pauses since then for which eden was much smaller than wanted.
  unsigned cheapCollections_ = 0;
  unsigned costlyCollections_ = 0;   // Up by one for a costly collection, and down by one for any other.
  unsigned settledCollections_ = 0;  // Since eden last grew.
  unsigned promotingCollections_ = 0;
};

}  // namespace jkiln
