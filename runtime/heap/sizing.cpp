#include "runtime/heap/sizing.h"

#include <algorithm>
#include <utility>

namespace jkiln {
namespace {

constexpr size_t kLeastGrowthBytes = 32 * kMiB;
// An old space that fills slowly is collected before it reaches its limit, if that takes a negligible share
// of the time. Otherwise the process would seem to leak for hours.
constexpr size_t kGrowthWorthTidyingBytes = 4 * kMiB;
constexpr double kTimePerTidyingTime = 500;

// How much of the past an average keeps at each young collection.
constexpr double kMemory = 0.8;
// A cycle begins while so many times the room is left that it is expected to need.
constexpr double kSafety = 1.5;
constexpr double kUsableShareOfHoles = 0.8;
// The time for less says little about that for more.
constexpr size_t kLeastMeasuredBytes = 8 * kMiB;

// Waking a helper pays only if it finds about this much to copy.
constexpr size_t kBytesPerWorker = 512 * kKiB;
// Or about so many stacks to scan.
constexpr size_t kThreadsPerWorker = 32;

}  // namespace

void Sizing::noteYoungCollection(const YoungOutcome& outcome, const HeapUse& use) {
  if (outcome.wasEdenFull && outcome.edenBytes < eden.wantedBytes() / 4)
    crampedPauseNanos_ += outcome.pauseNanos;
  nanosSinceMarking_ += outcome.mutatorNanos;
  eden.note(outcome, liveBytes_);

  const uint64_t oldBytes = use.oldAllocatedBytes - std::exchange(oldAllocatedBytes_, use.oldAllocatedBytes);
  recentNanos_ = recentNanos_ * kMemory + static_cast<double>(outcome.mutatorNanos + outcome.pauseNanos);
  recentEdenBytes_ =
      recentEdenBytes_ * kMemory +
      static_cast<double>(outcome.edenBytes + oldBytes - std::min<uint64_t>(outcome.promotedBytes, oldBytes));
  recentOldBytes_ = recentOldBytes_ * kMemory + static_cast<double>(oldBytes);
}

void Sizing::noteMarking(const MarkingOutcome& outcome) {
  liveBytes_ = outcome.liveBytes;
  markingNanos_ = outcome.nanos;
  if (outcome.earlierOldBytes >= kLeastMeasuredBytes)
    markingNanosPerByte_ =
        std::max(static_cast<double>(outcome.nanos) / static_cast<double>(outcome.earlierOldBytes),
                 markingNanosPerByte_ / 2);
  crampedPauseNanos_ = nanosSinceMarking_ = 0;
  maxBytes_ = options_.maxBytes;
}

bool Sizing::lowerMaximum(size_t usedBytes) {
  if (maxBytes_ <= usedBytes) return false;
  maxBytes_ = usedBytes + (maxBytes_ - usedBytes) / 2;
  return true;
}

size_t Sizing::edenBytes(const HeapUse& use) const {
  const size_t freeBytes = maxBytes_ - std::min(use.oldFootprintBytes + use.survivorBytes, maxBytes_);
  const size_t copyableBytes = (freeBytes - std::min(use.survivorBytes, freeBytes)) / 2;
  return std::min(eden.wantedBytes(), std::max(copyableBytes, std::min(freeBytes, kLastEdenBytes)));
}

size_t Sizing::oldLimitBytes() const {
  const size_t growthBytes = options_.hasPauseGoal() ? liveBytes_ : 2 * liveBytes_;
  return std::max(liveBytes_ + std::max({growthBytes, kLeastGrowthBytes, eden.wantedBytes() / 2}),
                  options_.initialBytes / 3 * 2);
}

size_t Sizing::mostOldFootprintBytes() const {
  return maxBytes_ - std::min(3 * eden.wantedBytes(), headroomBytes() / 2);
}

double Sizing::roomBytes(const HeapUse& use) const {
  return static_cast<double>(use.holeBytes) * kUsableShareOfHoles +
         static_cast<double>(mostOldFootprintBytes()) - static_cast<double>(use.oldFootprintBytes);
}

bool Sizing::wantsCycle(const HeapUse& use) const {
  if (use.oldBytes > oldLimitBytes()) return true;
  // An old space that has died without growing would cramp eden for ever.
  if (markingNanos_ != 0 && crampedPauseNanos_ > 4 * markingNanos_) return true;
  const size_t grownBytes = use.oldBytes - std::min(liveBytes_, use.oldBytes);
  if (grownBytes > kGrowthWorthTidyingBytes &&
      static_cast<double>(nanosSinceMarking_) > expectedMarkingNanos(use) * kTimePerTidyingTime)
    return true;
  // A cycle begins in the next pause, and its sweep yields nothing before the one after its last.
  const double neededBytes =
      recentOldBytes_ * (2 * (1 - kMemory) +
                         (options_.hasPauseGoal() ? kSafety * expectedMarkingNanos(use) / recentNanos_ : 0));
  return grownBytes > headroomBytes() / 16 && roomBytes(use) < neededBytes;
}

double Sizing::nanosPerAllocatedByte(const HeapUse& use, size_t markedBytes, int64_t elapsedNanos) const {
  // What lived last time is likely to live still. Beyond that, at most all does.
  const size_t expectedBytes =
      markedBytes < liveBytes_ ? liveBytes_ + liveBytes_ / 8 : std::min(markedBytes * 2, use.oldBytes);
  const double remainingNanos =
      markedBytes < kLeastMeasuredBytes
          ? expectedMarkingNanos(use)
          : static_cast<double>(elapsedNanos) *
                static_cast<double>(expectedBytes - std::min(markedBytes, expectedBytes)) /
                static_cast<double>(markedBytes);
  const double neededBytes = recentOldBytes_ / recentNanos_ * remainingNanos;
  const double room = std::max(roomBytes(use), static_cast<double>(eden.wantedBytes()) / 2);
  // The rate has been measured under any throttle, so this errs on the side of keeping one.
  return neededBytes < room / 2 ? 0 : remainingNanos / room * recentOldBytes_ / recentEdenBytes_;
}

bool Sizing::isExhausted(const HeapUse& use) const {
  const size_t freeBytes = maxBytes_ - std::min(use.oldFootprintBytes + use.survivorBytes, maxBytes_);
  return !leavesRoom(liveBytes_) ||
         (edenBytes(use) < eden.wantedBytes() / 2 && freeBytes < headroomBytes() / 8);
}

unsigned Sizing::workerCount(size_t copiedBytes, size_t threadCount) const {
  return std::clamp<size_t>(std::max(copiedBytes / kBytesPerWorker, threadCount / kThreadsPerWorker), 1,
                            options_.mostWorkers());
}

}  // namespace jkiln
