#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include "runtime/base/os.h"
#include "runtime/heap/old_cycle.h"
#include "runtime/heap/pause.h"
#include "runtime/heap/resizer.h"
#include "runtime/heap/throttle.h"
#include "runtime/threads/stopping.h"

namespace jkiln {

inline constexpr std::string_view kAllocationCause = "allocation";
inline constexpr std::string_view kCollectionPurpose = "Collection";

struct PauseRequest {
  std::string_view cause;  // A literal.
  bool isFull = false;
  SoftReferences soft = SoftReferences::KeepRecent;
  bool promotesAll = false;
  bool beginsCycle = false;  // If none is under way. One may also begin unasked.
  bool shrinks = false;      // The heap is to give back what memory it can.
  size_t awaitedBytes = 0;   // Of a large array that found no room.
};

// Conducts a pause: tells the observers, runs a collection with its share of a cycle, and has the heap
// resized by the outcome.
class Collector {
 public:
  Collector(const HeapOptions& options, Spaces& spaces, Sizing& sizing, Resizer& resizer,
            HeapStatistics& statistics);

  // These two are for the making of the VM.
  RootSet& roots() { return roots_; }
  void addObserver(CollectionObserver& observer) { observers_.push_back(&observer); }

  References& references() { return references_; }

  // The caller has the CollectionLock.
  void collect(const StoppedWorld& world, const PauseRequest& request);

  // The rest are for a thread in the Java state.
  OldCycle& cycle() { return cycle_; }
  Throttle& throttle() { return throttle_; }
  // For work between pauses.
  Workers helpers(unsigned count) { return {pool_, count}; }
  CollectionContext contextFor(Workers& workers);
  // From now on a thread is there to carry cycles on.
  void allowCycles() { allowsCycles_ = true; }
  // A full collection counts as one.
  uint32_t begunCycles() const { return begunCycles_; }
  uint64_t pauseCount() const { return pauseCount_; }

  int64_t lastPauseEndNanos() const { return lastPauseEndNanos_; }
  int64_t lastPauseNanos() const { return lastPauseNanos_; }

 private:
  // What a pause has done, for the log.
  struct Report {
    size_t bytesBefore = 0;
    size_t cardCount = 0;
    size_t evacuatedBytes = 0;
    OldCycle::Phase phase = OldCycle::Phase::Idle;
  };

  size_t expectedWorkBytes(const PauseRequest& request) const;
  void collectAll(const CollectionContext& context, const PauseRequest& request);
  void collectYoungAndAdvance(Pause& pause, CollectionContext& context, const PauseRequest& request,
                              Report& report);
  void beginCycle(const PauseRequest& request);
  size_t prepareOldSpace(const CollectionContext& context, int64_t startNanos);
  bool tryToFinishMarking(const CollectionContext& context);
  bool adjust(const PauseRequest& request);
  void log(const Pause& pause, const Report& report);
  Deadline afterShareOfGoal(double share) const;

  const HeapOptions& options_;
  Spaces& spaces_;
  Sizing& sizing_;
  Resizer& resizer_;
  HeapStatistics& statistics_;
  RootSet roots_;
  std::vector<CollectionObserver*> observers_;
  References references_;
  WorkerPool pool_;
  OldCycle cycle_{spaces_, roots_, references_};
  Throttle throttle_;
  std::atomic<bool> allowsCycles_ = false;
  std::atomic<uint32_t> begunCycles_ = 0;
  uint64_t pauseCount_ = 0;

  int64_t lastPauseEndNanos_ = os::monotonicNanos();
  int64_t lastPauseNanos_ = 0;

  // Of the latest marking.
  int64_t markingStartNanos_ = 0;
  size_t markingStartBytes_ = 0;
  unsigned failedFinishes_ = 0;
};

}  // namespace jkiln
