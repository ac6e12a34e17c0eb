#include "runtime/heap/sizing.h"

#include <algorithm>

#include "runtime/heap/spaces.h"

namespace jkiln {
namespace {

// Small enough to stay in a last-level cache, and large enough that a short program never collects.
constexpr size_t kFirstEdenBytes = 16 * kMiB;
// More processors fill eden faster, and copy what survives faster too.
constexpr size_t kFirstEdenBytesPerProcessor = 2 * kMiB;
constexpr size_t kLargestEdenBytes = 1 * kGiB;
constexpr size_t kLargestEdenBytesPerProcessor = 128 * kMiB;
// When the heap is nearly full, eden takes this much without leaving room for a copy.
constexpr size_t kLastEdenBytes = 256 * kKiB;
constexpr size_t kFirstOldLimitBytes = 96 * kMiB;

// Eden grows when pauses take more than the first share of the time, and shrinks after a series that take
// less than the second.
constexpr double kCostlyShare = 0.02;
constexpr double kVeryCostlyShare = 0.15;
constexpr double kCheapShare = 0.004;
constexpr unsigned kCheapCollectionsToShrink = 8;
// The longer eden has kept its size, the more costly collections it takes to grow it: one slow pause in a
// settled program is chance.
constexpr unsigned kSettledCollectionsPerDoubt = 4;
constexpr unsigned kMostCostlyCollectionsToGrow = 8;

// An old space that fills slowly is collected before it reaches its limit, if that takes a short pause and a
// negligible share of the time. Otherwise the process would seem to leak for hours.
constexpr size_t kGrowthWorthTidyingBytes = 4 * kMiB;
constexpr int64_t kLongestTidyingNanos = 200'000'000;
constexpr int64_t kTimePerTidyingTime = 500;
constexpr int64_t kGuessedFullNanosPerByte = 1;

// Waking a helper pays only if it finds about this much to copy.
constexpr size_t kBytesPerWorker = 512 * kKiB;
// Or about so many stacks to scan.
constexpr size_t kThreadsPerWorker = 32;
constexpr unsigned kCollectionsWithoutAging = 4;

size_t firstEdenBytes(const HeapOptions& options) {
  return std::max(
      {kFirstEdenBytes, options.processorCount * kFirstEdenBytesPerProcessor, options.initialBytes / 3});
}

// With the survivors and the gaps that copying leaves, eden takes under twice its size of the addresses that
// the old space leaves.
size_t largestEdenBytes(const HeapOptions& options) {
  const size_t wantedBytes =
      std::max(kLargestEdenBytes, options.processorCount * kLargestEdenBytesPerProcessor);
  const size_t addressableBytes = kLargestEdenBytes + (kHeapLimitBytes - options.maxBytes) / 2;
  return std::min({wantedBytes, addressableBytes, options.maxBytes / 2});
}

}  // namespace

Sizing::Sizing(const HeapOptions& options)
    : options_(options),
      maxBytes_(options.maxBytes),
      maxEdenBytes_(largestEdenBytes(options)),
      minEdenBytes_(std::min(firstEdenBytes(options), maxEdenBytes_)) {
  if (options.youngBytes != 0) {
    minEdenBytes_ = maxEdenBytes_ = std::min(std::max(options.youngBytes, kLastEdenBytes), maxEdenBytes_);
  }
  wantedEdenBytes_ = minEdenBytes_;
  lastCopiedBytes_ = minEdenBytes_ / 8;
  setOldLimit(0);
}

void Sizing::noteYoungCollection(const YoungOutcome& outcome) {
  lastCopiedBytes_ = outcome.survivorBytes + outcome.promotedBytes;
  if (outcome.edenBytes < wantedEdenBytes_ / 4) crampedPauseNanos_ += outcome.pauseNanos;
  nanosSinceFull_ += outcome.mutatorNanos;
  resizeEden(outcome);

  // If nearly all survivors survive again, their stay in the survivor space was a copy for nothing.
  const bool agingWasFutile =
      outcome.earlierSurvivorBytes > kMiB && outcome.promotedBytes > outcome.earlierSurvivorBytes / 10 * 9;
  if (promotingCollections_ != 0) {
    --promotingCollections_;
  } else if (agingWasFutile) {
    promotingCollections_ = kCollectionsWithoutAging;
  }
}

void Sizing::resizeEden(const YoungOutcome& outcome) {
  const double share = static_cast<double>(outcome.pauseNanos) /
                       static_cast<double>(std::max<int64_t>(outcome.pauseNanos + outcome.mutatorNanos, 1));
  cheapCollections_ = share < kCheapShare ? cheapCollections_ + 1 : 0;
  costlyCollections_ = share > kCostlyShare ? costlyCollections_ + 1 : std::max(costlyCollections_, 1U) - 1;
  const unsigned doubts = settledCollections_++ / kSettledCollectionsPerDoubt;
  if (costlyCollections_ >= std::min(1 + doubts, kMostCostlyCollectionsToGrow)) {
    wantedEdenBytes_ *= share > kVeryCostlyShare ? 4 : 2;
    costlyCollections_ = settledCollections_ = 0;
  } else if (cheapCollections_ == kCheapCollectionsToShrink) {
    wantedEdenBytes_ -= wantedEdenBytes_ / 4;
    cheapCollections_ = 0;
  }
  wantedEdenBytes_ = std::clamp(wantedEdenBytes_, minEdenBytes_, maxEdenBytes_);
}

void Sizing::noteFullCollection(size_t liveBytes, int64_t pauseNanos) {
  fullPauseNanos_ = pauseNanos;
  crampedPauseNanos_ = nanosSinceFull_ = 0;
  liveBytes_ = liveBytes;
  maxBytes_ = options_.maxBytes;
  setOldLimit(liveBytes);
}

bool Sizing::lowerMaximum(size_t usedBytes) {
  if (maxBytes_ <= usedBytes) return false;
  maxBytes_ = usedBytes + (maxBytes_ - usedBytes) / 2;
  oldLimitBytes_ = std::min(oldLimitBytes_, usedBytes + (maxBytes_ - usedBytes) / 4 * 3);
  return true;
}

// An old space that has died without growing would cramp eden for ever. It is looked at again once the
// cramped collections have cost several times what that costs.
bool Sizing::wantsFullCollection(size_t oldBytes) const {
  return oldBytes > oldLimitBytes_ || (fullPauseNanos_ != 0 && crampedPauseNanos_ > 4 * fullPauseNanos_) ||
         isWorthTidying(oldBytes);
}

bool Sizing::isWorthTidying(size_t oldBytes) const {
  if (oldBytes < liveBytes_ + kGrowthWorthTidyingBytes) return false;
  const int64_t pauseNanos =
      std::max(fullPauseNanos_, static_cast<int64_t>(oldBytes) * kGuessedFullNanosPerByte);
  return pauseNanos <= kLongestTidyingNanos && nanosSinceFull_ >= pauseNanos * kTimePerTidyingTime;
}

void Sizing::setOldLimit(size_t liveBytes) {
  const size_t freeBytes = maxBytes_ - std::min(liveBytes, maxBytes_);
  const size_t wanted = std::max({liveBytes * 3, kFirstOldLimitBytes, options_.initialBytes / 3 * 2});
  // Garbage in the old space squeezes eden, so it may not take all that is free.
  oldLimitBytes_ = std::min(wanted, liveBytes + freeBytes / 4 * 3);
}

size_t Sizing::edenBytes(size_t oldBytes, size_t survivorBytes) const {
  const size_t freeBytes = maxBytes_ - std::min(oldBytes + survivorBytes, maxBytes_);
  const size_t copyableBytes = (freeBytes - std::min(survivorBytes, freeBytes)) / 2;
  return std::min(wantedEdenBytes_, std::max(copyableBytes, std::min(freeBytes, kLastEdenBytes)));
}

unsigned Sizing::workerCount(Collection kind, size_t oldBytes, size_t threadCount) const {
  // Marking and moving a byte takes about an eighth of the time that copying one does.
  const size_t copiedBytes = kind == Collection::Young ? lastCopiedBytes_ : oldBytes / 8;
  return std::clamp<size_t>(std::max(copiedBytes / kBytesPerWorker, threadCount / kThreadsPerWorker), 1,
                            std::clamp(options_.workerCount, 1U, kMostCollectorWorkers));
}

bool Sizing::leavesRoom(size_t liveBytes) const { return liveBytes + maxBytes_ / 128 <= maxBytes_; }

}  // namespace jkiln
