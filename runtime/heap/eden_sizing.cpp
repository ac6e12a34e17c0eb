#include "runtime/heap/eden_sizing.h"

#include <cmath>

namespace jkiln {
namespace {

// Small enough to stay in a last-level cache, and large enough that a short program never collects.
constexpr size_t kFirstBytes = 16 * kMiB;
// More processors fill eden faster, and copy what survives faster too.
constexpr size_t kFirstBytesPerProcessor = 2 * kMiB;
constexpr size_t kLargestBytes = 1 * kGiB;
constexpr size_t kLargestBytesPerProcessor = 128 * kMiB;
constexpr size_t kLeastBytes = 512 * kKiB;

// Young pauses aim at this share of the goal, which leaves room for noise and for a cycle's work.
constexpr double kShareOfGoal = 0.35;
// Before anything has been measured, and for each two processors.
constexpr size_t kFirstBytesPerGoalMilli = 400 * kKiB;
// What one worker copies at best. No history shows that all of eden will not suddenly survive.
constexpr size_t kLargestBytesPerGoalMilli = 1280 * kKiB;
constexpr double kMostNanosPerByte = 8;
constexpr double kMostNanosPerCard = 2000;
constexpr double kClearMargin = 4;

// Eden grows when pauses take more than this share of the time, and shrinks after a series that take a small
// part of that.
constexpr double kCostlyShare = 0.02;
constexpr double kCheapDivisor = 5;
constexpr unsigned kCheapCollectionsToShrink = 8;
// The longer eden has kept its size, the more costly collections it takes to grow it: one slow pause in a
// settled program is chance.
constexpr unsigned kSettledCollectionsPerDoubt = 4;
constexpr unsigned kMostCostlyCollectionsToGrow = 8;
// A program near the line crosses it by chance sooner or later. So after this many collections, eden grows
// only by what their average calls for.
constexpr unsigned kCollectionsOfSteadyProgram = 256;
// How much of the past that average keeps at each collection.
constexpr double kMemory = 0.98;
constexpr unsigned kMostFutileAgings = 5;

size_t firstBytes(const HeapOptions& options) {
  return std::max(kFirstBytes, options.processorCount * kFirstBytesPerProcessor);
}

// With the survivors and the gaps that copying leaves, eden takes under twice its size of the addresses that
// the old space leaves.
size_t addressableBytes(const HeapOptions& options) {
  return std::min({std::max(kLargestBytes, options.processorCount * kLargestBytesPerProcessor),
                   kLargestBytes + (heapLimitBytes(options.alignmentShift) - options.maxBytes) / 2,
                   options.maxBytes / 2});
}

size_t largestBytes(const HeapOptions& options) {
  if (!options.hasPauseGoal()) return addressableBytes(options);
  return std::min(addressableBytes(options),
                  options.pauseGoalMillis * kLargestBytesPerGoalMilli * options.mostWorkers());
}

}  // namespace

EdenSizing::EdenSizing(const HeapOptions& options)
    : options_(options),
      maxBytes_(largestBytes(options)),
      usualBytes_(std::min(std::max(firstBytes(options), options.initialBytes / 3), maxBytes_)),
      minBytes_(std::min(kLeastBytes, maxBytes_)) {
  if (options.youngBytes != 0)
    usualBytes_ = minBytes_ = maxBytes_ =
        std::min(std::max(options.youngBytes, kLastEdenBytes), addressableBytes(options));
  wantedBytes_ = usualBytes_;
  affordableBytes_ = options.hasPauseGoal() ? options.pauseGoalMillis * kFirstBytesPerGoalMilli *
                                                  std::max(options.processorCount / 2, 1U)
                                            : maxBytes_;
  lastCopiedBytes_ = wantedBytes() / 8;
}

void EdenSizing::note(const YoungOutcome& outcome, size_t liveBytes) {
  if (options_.hasPauseGoal()) followGoal(outcome);
  if (!outcome.wasEdenFull) return;
  lastCopiedBytes_ = outcome.copiedBytes();
  lastCardCount_ = outcome.cardCount;
  followThroughput(outcome, liveBytes);
  judgeAging(outcome);
}

// It shrinks at once and grows by steps. A pause that is long for another reason than what survived, such as
// many threads, would gain nothing by a smaller eden.
void EdenSizing::followGoal(const YoungOutcome& outcome) {
  if (outcome.edenBytes < wantedBytes() / 2) return;
  const double explainedNanos = static_cast<double>(outcome.copiedBytes()) * kMostNanosPerByte +
                                static_cast<double>(outcome.cardCount) * kMostNanosPerCard;
  const double nanos = std::max(std::min(static_cast<double>(outcome.pauseNanos), explainedNanos), 1.0);
  const double fittingBytes = static_cast<double>(outcome.edenBytes) *
                              static_cast<double>(options_.pauseGoalNanos()) * kShareOfGoal / nanos;
  const auto present = static_cast<double>(affordableBytes_);
  const double step =
      fittingBytes > kClearMargin * present ? present * 2 : present + (fittingBytes - present) / 8;
  affordableBytes_ = static_cast<size_t>(std::clamp(
      std::min(fittingBytes, step), static_cast<double>(minBytes_), static_cast<double>(maxBytes_)));
}

// Twice the memory saves at most half of the time, so a larger eden has to cost more before it grows. It
// saves none of the time that a pause waits for a processor on a busy machine.
void EdenSizing::followThroughput(const YoungOutcome& outcome, size_t liveBytes) {
  const double share = static_cast<double>(outcome.workNanos) /
                       static_cast<double>(std::max<int64_t>(outcome.pauseNanos + outcome.mutatorNanos, 1));
  const double dearness = options_.hasPauseGoal()
                              ? std::max(static_cast<double>(wantedBytes_) /
                                             static_cast<double>(std::max(usualBytes_, liveBytes / 4)),
                                         1.0)
                              : 1.0;
  const double costlyShare = kCostlyShare * dearness;
  averageShare_ = std::lerp(share, averageShare_, kMemory);
  cheapCollections_ = share < costlyShare / kCheapDivisor ? cheapCollections_ + 1 : 0;
  costlyCollections_ = share > costlyShare ? costlyCollections_ + 1 : std::max(costlyCollections_, 1U) - 1;
  const unsigned doubts = settledCollections_++ / kSettledCollectionsPerDoubt;
  if (costlyCollections_ >= std::min(1 + doubts, kMostCostlyCollectionsToGrow)) {
    grow(averageShare_ / costlyShare);
  } else if (cheapCollections_ == kCheapCollectionsToShrink) {
    wantedBytes_ -= wantedBytes_ / 4;
    cheapCollections_ = 0;
  }
  wantedBytes_ = std::clamp(wantedBytes_, usualBytes_, maxBytes_);
}

// Growth lowers the share and raises the line, each by its factor, so the root of the excess makes them meet.
void EdenSizing::grow(double excess) {
  const bool isSteady = settledCollections_ > kCollectionsOfSteadyProgram && excess < 2;
  const double factor = isSteady ? std::sqrt(std::max(excess, 1.0)) : 2;
  wantedBytes_ = std::max(wantedBytes_, static_cast<size_t>(static_cast<double>(wantedBytes()) * factor));
  averageShare_ /= factor;
  costlyCollections_ = 0;
  if (!isSteady) settledCollections_ = 0;
}

// If nearly all survivors survive again, their stay in the survivor space was a copy for nothing.
void EdenSizing::judgeAging(const YoungOutcome& outcome) {
  if (promotingCollections_ != 0) {
    --promotingCollections_;
  } else if (outcome.earlierSurvivorBytes > outcome.edenBytes / 16) {
    const bool wasFutile = outcome.promotedBytes > outcome.earlierSurvivorBytes / 10 * 9;
    futileAgings_ = wasFutile ? std::min(futileAgings_ + 1, kMostFutileAgings) : 0;
    promotingCollections_ = wasFutile ? 2U << futileAgings_ : 0;
  }
}

}  // namespace jkiln
