#include "runtime/heap/collector_thread.h"

#include <malloc.h>

#include <algorithm>

#include "runtime/heap/collection_lock.h"
#include "runtime/threads/thread_life.h"

namespace jkiln {
namespace {

using Phase = OldCycle::Phase;

constexpr size_t kStackBytes = 1 * kMiB;
constexpr std::string_view kIdleCause = "idle";
// A program idles if it has caused no collection for so long.
constexpr int64_t kIdleNanos = 15'000'000'000;
constexpr int64_t kTimePerIdleMarkingTime = 500;
constexpr int64_t kCompactingGapNanos = 100'000'000;
// One worker scans about four times as many.
constexpr size_t kCardsPerGoalMilli = 2000;
constexpr unsigned kMostAwaitedRefinements = 2;

bool isHeld(const Thread& thread) { return thread.hold.load(std::memory_order_relaxed) != Hold::None; }

void poll(Thread& thread) {
  thread.clearAttention();
  thread.stopIfHeld();
}

}  // namespace

bool CollectorThread::ensureStarted(Thread& thread) {
  if (StoppedWorld::isHeldBy(thread)) return false;
  if (State unstarted = State::Unstarted;
      state_ == unstarted && state_.compare_exchange_strong(unstarted, State::Started)) {
    const NativeScope scope(thread);
    if (!startVmThread("jkiln collector", kStackBytes, [this](Thread& self) { serve(self); })) {
      state_ = State::Failed;
      ++endedCycles_;  // For whoever has begun to wait meanwhile.
      isRefining_ = 0;
      futexWake(&endedCycles_);
      futexWake(&isRefining_);
      return false;
    }
    collector_.allowCycles();
  }
  return state_ == State::Started;
}

void CollectorThread::lookForWork() {
  if (collector_.begunCycles() != endedCycles_) work_.give();
}

uint32_t CollectorThread::requestCycle(std::string_view cause, Effort effort) {
  const uint32_t cycle = collector_.begunCycles() + 1;
  const MutexLock lock(mutex_);
  if (!request_ || effort >= request_->effort) request_ = {cause, effort, cycle};
  request_->cycle = cycle;
  work_.give();
  return cycle;
}

void CollectorThread::awaitCycle(Thread& thread, uint32_t cycle) {
  const NativeScope scope(thread);
  ++waiterCount_;
  work_.give();
  for (uint32_t seen = endedCycles_; !hasEnded(cycle) && state_ == State::Started; seen = endedCycles_) {
    futexWait(&endedCycles_, seen);
  }
  --waiterCount_;
}

void CollectorThread::refineIfNeeded(Thread& thread, bool waits) {
  const size_t mostCards =
      options_.isStressed() ? 0
                            : size_t{options_.pauseGoalMillis} * kCardsPerGoalMilli * options_.mostWorkers();
  if (!options_.hasPauseGoal() || spaces_.old.regions.takenBytes() / kCardBytes <= mostCards) return;
  // A program that never stops dirtying cards is not waited for.
  for (unsigned round = 0; round < kMostAwaitedRefinements && estimateDirtyCards(spaces_.old) > mostCards &&
                           ensureStarted(thread);
       ++round) {
    isRefining_ = 1;
    work_.give();
    if (!waits) return;
    const NativeScope scope(thread);
    ++waiterCount_;
    while (isRefining_ != 0 && state_ == State::Started) {
      futexWait(&isRefining_, 1);
    }
    --waiterCount_;
  }
}

void CollectorThread::serve(Thread& thread) {
  collector_.allowCycles();
  while (true) {
    {
      const JavaScope scope(thread);
      nextWork_ = Deadline::afterNanos(kIdleNanos / 2);
      watchForIdling();
      while (step(thread)) {
        poll(thread);
      }
    }
    if (collector_.cycle().phase() == Phase::Idle && releasesAll_.exchange(false)) {
      tidiedBytes_ = spaces_.old.regions.residentBytes();
      malloc_trim(0);
    }
    work_.take(nextWork_);
  }
}

bool CollectorThread::step(Thread& thread) {
  if (isRefining_ != 0) {
    refine(thread);
    return true;
  }
  noteEndedCycles();
  if (collector_.cycle().phase() != Phase::Idle) return advanceCycle(thread);
  return beginRequestedCycle(thread) || releaseSome();
}

bool CollectorThread::advanceCycle(Thread& thread) {
  OldCycle& cycle = collector_.cycle();
  const auto stop = [&] { return isHeld(thread) || isRefining_.load(std::memory_order_relaxed) != 0; };
  // Between two pauses the program gets more time than they take.
  const int64_t leastGapNanos = 2 * collector_.lastPauseNanos();
  switch (cycle.phase()) {
    case Phase::Marking: {
      Workers workers = helpers();
      if (!cycle.mayFinishMarking() && !cycle.mark(workers, stop)) return true;
      return pauseAfter(thread, leastGapNanos, "marking");
    }
    case Phase::Sweeping: cycle.sweep(stop); return true;
    // It mostly rides on the pauses that the program causes.
    case Phase::Compacting:
      return pauseAfter(thread,
                        waiterCount_ != 0 || options_.isStressed()
                            ? leastGapNanos
                            : std::max(leastGapNanos, kCompactingGapNanos),
                        "compacting");
    case Phase::Idle: break;
  }
  return true;
}

bool CollectorThread::pauseAfter(Thread& thread, int64_t gapNanos, std::string_view cause) {
  if (const Deadline due{collector_.lastPauseEndNanos() + gapNanos}; !due.hasPassed()) {
    nextWork_ = due;
    return false;
  }
  const uint64_t pauseCount = collector_.pauseCount();
  const CollectionLock lock(thread);
  if (collector_.pauseCount() == pauseCount)
    collector_.collect(StoppedWorld(thread, kCollectionPurpose), {.cause = cause});
  return true;
}

bool CollectorThread::beginRequestedCycle(Thread& thread) {
  std::optional<Request> request = [&] {
    const MutexLock lock(mutex_);
    return std::exchange(request_, std::nullopt);
  }();
  if (request && hasEnded(request->cycle)) request.reset();
  if (!request && shrinkingCyclesLeft_ != 0) {
    --shrinkingCyclesLeft_;
    request = {kIdleCause, Effort::Shrinking, 0};
  }
  if (!request && options_.stressesMarking) {
    nextWork_ = {collector_.lastPauseEndNanos() + 4 * collector_.lastPauseNanos()};
    if (nextWork_.hasPassed()) request = {"stress", Effort::Usual, 0};
  }
  if (!request) return false;

  const bool shrinks = request->effort == Effort::Shrinking;
  if (request->effort != Effort::Usual) {
    const CollectionLock lock(thread);
    collector_.collect(StoppedWorld(thread, kCollectionPurpose),
                       {.cause = request->cause, .promotesAll = true});
  }
  const CollectionLock lock(thread);
  collector_.collect(StoppedWorld(thread, kCollectionPurpose),
                     {.cause = request->cause, .beginsCycle = true, .shrinks = shrinks});
  if (shrinks) releasesAll_ = true;
  return true;
}

void CollectorThread::noteEndedCycles() {
  const uint32_t ended = collector_.begunCycles() - (collector_.cycle().phase() == Phase::Idle ? 0 : 1);
  if (endedCycles_.exchange(ended) == ended) return;
  futexWake(&endedCycles_);
  lastNeededBytes_ = spaces_.old.regions.takePeakBytes();
}

void CollectorThread::refine(Thread& thread) {
  const auto stop = [&] { return isHeld(thread); };
  CardRefinement refinement(spaces_.old);
  while (!refinement.claim(spaces_.old, stop)) {
    poll(thread);
  }
  {
    const ThreadListLock list(thread);
    handshake(list, list.threads(), [](Thread& /*target*/) {});
  }
  for (Workers workers = helpers(); !refinement.scan(collector_.contextFor(workers), stop);) {
    poll(thread);
  }
  isRefining_ = 0;
  futexWake(&isRefining_);
}

bool CollectorThread::releaseSome() {
  if (releasesAll_)
    return spaces_.old.releaseSome(resizer_.leastOldResidentBytes(), /*splitsHugePages=*/true);
  return spaces_.old.releaseSome(std::max(resizer_.usualOldResidentBytes(), lastNeededBytes_),
                                 /*splitsHugePages=*/false);
}

// Tidying is worth its cost if the heap has grown, or if that cost is next to nothing. The first cycle finds
// the sparse regions that the second evacuates.
void CollectorThread::watchForIdling() {
  const int64_t nowNanos = os::monotonicNanos();
  if (shrinkingCyclesLeft_ != 0 || collector_.cycle().phase() != Phase::Idle ||
      nowNanos - collector_.lastPauseEndNanos() < kIdleNanos)
    return;
  const bool hasGrown = spaces_.old.regions.residentBytes() > tidiedBytes_ + tidiedBytes_ / 4;
  if (!hasGrown && nowNanos - tidiedNanos_ <
                       std::max(2 * kIdleNanos, sizing_.lastMarkingNanos() * kTimePerIdleMarkingTime))
    return;
  tidiedNanos_ = nowNanos;
  shrinkingCyclesLeft_ = 2;
}

Workers CollectorThread::helpers() {
  const bool isUrgent = waiterCount_ != 0 || collector_.throttle().isOn();
  const unsigned count = isUrgent ? options_.mostWorkers() : std::max(options_.mostWorkers() / 4, 1U);
  return collector_.helpers(
      options_.isStressed() ? count : std::min(count, sizing_.workerCount(spaces_.old.usedBytes() / 8, 0)));
}

}  // namespace jkiln
