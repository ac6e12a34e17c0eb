#include "runtime/heap/collector.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "runtime/base/event_log.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

using Phase = OldCycle::Phase;

// What a pause may spend on a cycle, besides its young collection.
constexpr double kSweepingShareOfGoal = 0.1;
constexpr double kEvacuatingShareOfGoal = 0.25;
constexpr double kFinishingShareOfGoal = 0.1;
constexpr double kLargestFinishingShareOfGoal = 0.4;
constexpr size_t kMostEvacuatedBytesPerWorker = 64 * kMiB;
// Of the regions, in one cycle.
constexpr double kShareOfCandidates = 0.125;
constexpr double kStressedShareOfCandidates = 0.5;

std::vector<Range> pinnedArraysOf(const StoppedWorld& world) {
  std::vector<Range> arrays;
  for (const Thread* thread : world.threads()) {
    std::ranges::transform(thread->control->pinnedArrays, std::back_inserter(arrays), rangeOf);
  }
  std::ranges::sort(arrays, {}, &Range::start);
  arrays.erase(std::ranges::unique(arrays, {}, &Range::start).begin(), arrays.end());
  return arrays;
}

// Verifies the heap before and after a collection, and poisons the young memory that it frees.
class StressCheck {
 public:
  explicit StressCheck(const CollectionContext& context) : context_(context) {
    std::ranges::transform(context.spaces.young(), tops_.begin(), &Space::top);
    verifyHeap(context, "before");
  }

  void finish() const {
    for (size_t index = 0; index < tops_.size(); ++index) {
      const uintptr_t end = context_.spaces.young()[index]->extent().end;
      if (end < tops_[index]) poison({end, tops_[index]});
    }
    verifyHeap(context_, "after");
  }

 private:
  const CollectionContext& context_;
  std::array<uintptr_t, 3> tops_{};
};

}  // namespace

Collector::Collector(const HeapOptions& options, Spaces& spaces, Sizing& sizing, Resizer& resizer,
                     HeapStatistics& statistics)
    : options_(options), spaces_(spaces), sizing_(sizing), resizer_(resizer), statistics_(statistics) {
  spaces.old.poisonsFreeMemory = options.isStressed();
}

CollectionContext Collector::contextFor(Workers& workers) {
  CollectionContext context{spaces_, roots_, {}, references_, workers};
  cycle_.join(context);
  return context;
}

void Collector::collect(const StoppedWorld& world, const PauseRequest& request) {
  const int64_t startNanos = os::monotonicNanos();
  Workers workers(pool_, sizing_.workerCount(expectedWorkBytes(request), world.threads().size()),
                  /*isMetered=*/Event::enabled(EventKind::Collected));
  Pause pause{.world = world,
              .kind = request.isFull ? Collection::Full : Collection::Young,
              .cause = request.cause,
              .soft = request.soft,
              .seeksDeadClasses = request.isFull || request.promotesAll,
              .workers = workers};
  for (CollectionObserver* observer : std::views::reverse(observers_)) {
    observer->beforeCollection(pause);
  }
  for (Thread* thread : world.threads()) {
    dropBuffer(*thread);
  }

  const std::vector<Range> pinned = pinnedArraysOf(world);
  CollectionContext context{spaces_, roots_, world.threads(), references_, workers, pinned};
  Report report{.bytesBefore = spaces_.usedBytes()};
  std::optional<StressCheck> check;
  if (options_.stress.enabled()) check.emplace(context);
  request.isFull ? collectAll(context, request) : collectYoungAndAdvance(pause, context, request, report);
  if (check) check->finish();
  if (options_.stressesMarking && (pause.kind == Collection::Old || report.evacuatedBytes != 0))
    verifyHeap(context, "after");
  const bool hasRoom = adjust(request);

  ++pauseCount_;

  lastPauseEndNanos_ = os::monotonicNanos();
  lastPauseNanos_ = lastPauseEndNanos_ - startNanos;
  statistics_.noteCollection(pause.kind, startNanos, lastPauseEndNanos_);
  for (CollectionObserver* observer : observers_) {
    observer->afterCollection(pause);
  }
  if (Event::enabled(EventKind::Collected)) log(pause, report);
  if (hasRoom) return;
  // The free addresses may lie only between the regions.
  if (request.isFull && !request.shrinks) exitForWantOfMemory("the heap");
  collect(world, {.cause = request.cause, .isFull = true});
}

// As so many bytes to copy. Marking and moving one takes about an eighth of that time, and so does passing a
// clean card.
size_t Collector::expectedWorkBytes(const PauseRequest& request) const {
  const bool isOfOld = request.isFull || cycle_.phase() == Phase::Compacting || !options_.hasPauseGoal();
  return sizing_.eden.lastCopiedBytes() + sizing_.eden.lastCardCount() * kCardBytes / 2 +
         spaces_.old.extent().bytes() / (isOfOld ? 8 : kCardBytes * 8);
}

void Collector::collectAll(const CollectionContext& context, const PauseRequest& request) {
  const int64_t startNanos = os::monotonicNanos();
  const size_t earlierBytes = spaces_.usedBytes();
  cycle_.abandon();
  ++begunCycles_;
  collectFull(context, request.shrinks ? LargeArrays::Stay : LargeArrays::Move);
  sizing_.noteMarking({earlierBytes, spaces_.old.usedBytes(), os::monotonicNanos() - startNanos});
}

void Collector::collectYoungAndAdvance(Pause& pause, CollectionContext& context, const PauseRequest& request,
                                       Report& report) {
  const bool begins = cycle_.phase() == Phase::Idle && allowsCycles_ &&
                      (request.beginsCycle || (!request.promotesAll && sizing_.wantsCycle(resizer_.use())));
  if (begins) beginCycle(request);
  pause.beginsCycle = begins;
  report.phase = cycle_.phase();
  const int64_t mutatorEndNanos = os::monotonicNanos();
  report.evacuatedBytes = prepareOldSpace(context, mutatorEndNanos);
  pause.evacuatesOld = report.evacuatedBytes != 0;
  if (request.promotesAll) spaces_.emptySurvivors().setCapacity(0);

  YoungOutcome outcome{.edenBytes = spaces_.eden.usedBytes(),
                       .wasEdenFull = request.cause == kAllocationCause && request.awaitedBytes == 0,
                       .earlierSurvivorBytes = spaces_.survivors().usedBytes(),
                       .mutatorNanos = mutatorEndNanos - lastPauseEndNanos_};
  const uint64_t allocatedBytes = spaces_.old.allocatedBytes();
  const int64_t startNanos = os::monotonicNanos();
  const int64_t startWorkNanos = os::threadProcessorNanos();
  cycle_.join(context);
  outcome.cardCount = report.cardCount = collectYoung(context);
  outcome.workNanos = os::threadProcessorNanos() - startWorkNanos;
  outcome.pauseNanos = os::monotonicNanos() - startNanos;
  outcome.survivorBytes = spaces_.survivors().usedBytes();
  outcome.promotedBytes = spaces_.old.allocatedBytes() - allocatedBytes;
  if (cycle_.phase() == Phase::Compacting) cycle_.freeCondemned();
  if (report.evacuatedBytes == 0) sizing_.noteYoungCollection(outcome, resizer_.use());

  if (cycle_.mayFinishMarking() || (begins && !options_.hasPauseGoal())) {
    if (tryToFinishMarking(context)) pause.kind = Collection::Old;
  } else if (begins) {
    cycle_.marker()->shadeClassRoots(roots_);
  }
}

void Collector::beginCycle(const PauseRequest& request) {
  ++begunCycles_;
  markingStartNanos_ = os::monotonicNanos();
  markingStartBytes_ = spaces_.old.usedBytes();
  failedFinishes_ = 0;
  if (options_.isStressed()) return cycle_.begin(kRegionBytes, kStressedShareOfCandidates);
  if (request.shrinks) return cycle_.begin(kRegionBytes / 4 * 3, 1);
  cycle_.begin(sizing_.isShortOfRegions(resizer_.use()) ? kRegionBytes / 8 * 7 : kRegionBytes / 2,
               kShareOfCandidates);
}

// Returns what the young collection is to evacuate of it.
size_t Collector::prepareOldSpace(const CollectionContext& context, int64_t startNanos) {
  OldSpace& old = spaces_.old;
  if (cycle_.phase() == Phase::Sweeping) {
    // What is promoted should fill memory that the heap has already.
    const Deadline deadline = afterShareOfGoal(kSweepingShareOfGoal);
    cycle_.sweepRegions([&] {
      const size_t freeBytes = old.holeBytes() + old.regions.residentBytes() - old.regions.takenBytes();
      return freeBytes > 2 * sizing_.eden.lastCopiedBytes() || deadline.hasPassed();
    });
  }
  if (cycle_.phase() != Phase::Compacting) return 0;
  const size_t youngBytes = spaces_.youngUsedBytes() + spaces_.obstacleBytes();
  const size_t freeBytes =
      sizing_.maxBytes() - std::min(old.footprintBytes() + 2 * youngBytes, sizing_.maxBytes());
  const size_t mostBytes = std::min(freeBytes, kMostEvacuatedBytesPerWorker * context.workers.count());
  const int64_t nanos =
      options_.hasPauseGoal()
          ? (afterShareOfGoal(kEvacuatingShareOfGoal).nanos - startNanos) * context.workers.count()
          : INT64_MAX;
  return cycle_.condemn(nanos, old.readyFor(youngBytes + mostBytes) ? mostBytes : 0, context.pinned);
}

// What is left can mostly be done beside the program, so only repeated attempts get more time.
bool Collector::tryToFinishMarking(const CollectionContext& context) {
  const double share = std::min(kFinishingShareOfGoal * (1 + failedFinishes_), kLargestFinishingShareOfGoal);
  if (!cycle_.finishMarking(context, afterShareOfGoal(share))) {
    ++failedFinishes_;
    return false;
  }
  sizing_.noteMarking({markingStartBytes_, cycle_.liveBytes(), os::monotonicNanos() - markingStartNanos_});
  return true;
}

// False if the next young collection could not be sure of its room.
bool Collector::adjust(const PauseRequest& request) {
  if (request.shrinks && !request.isFull) sizing_.eden.startOver();
  if (!resizer_.resize(request.awaitedBytes)) return false;
  if (request.shrinks) resizer_.emptyEden();
  const Marker* marker = cycle_.marker();
  throttle_.setRate(marker == nullptr
                        ? 0
                        : sizing_.nanosPerAllocatedByte(resizer_.use(), marker->markedBytes(),
                                                        os::monotonicNanos() - markingStartNanos_));
  return true;
}

Deadline Collector::afterShareOfGoal(double share) const {
  return options_.hasPauseGoal() ? Deadline::afterNanos(static_cast<int64_t>(
                                       static_cast<double>(options_.pauseGoalNanos()) * share))
                                 : Deadline();
}

void Collector::log(const Pause& pause, const Report& report) {
  constexpr std::array kKinds = {"young", "full", "old"};
  constexpr std::array kPhases = {"none", "marking", "sweeping", "compacting"};
  const PauseWork work = pause.workers.work();
  Event(EventKind::Collected)
      .add("kind", kKinds[std::to_underlying(pause.kind)])
      .add("cause", pause.cause)
      .add("cycle", kPhases[std::to_underlying(report.phase)])
      .add("beforeKiB", report.bytesBefore / kKiB)
      .add("afterKiB", spaces_.usedBytes() / kKiB)
      .add("oldKiB", spaces_.old.usedBytes() / kKiB)
      .add("regionsKiB", spaces_.old.regions.takenBytes() / kKiB)
      .add("edenKiB", spaces_.eden.capacityBytes() / kKiB)
      .add("evacuatedKiB", report.evacuatedBytes / kKiB)
      .add("cards", report.cardCount)
      .add("workers", pause.workers.count())
      .add("cpuMs", os::millisOf(work.totalNanos))
      .add("serialCpuMs", os::millisOf(work.serialNanos))
      .add("throttledMs", os::millisOf(throttle_.takeDelayNanos()))
      .add("stoppingMs", os::millisOf(pause.world.stoppingNanos()))
      .add("pauseMs", os::millisOf(lastPauseNanos_))
      .emit();
}

}  // namespace jkiln
