#pragma once

#include <atomic>
#include <memory>

#include "runtime/heap/candidates.h"
#include "runtime/heap/marker.h"

namespace jkiln {

// The collection of the old space, in steps that are each brief. It knows no thread and no policy. A step
// that is not for a pause runs beside the program, but never during one.
//
// Until the marker first runs out of work, pauses only note which cards were dirty, and it then scans each of
// those once. Else a card that is written often would be shaded as often, at the pauses' expense.
class OldCycle {
 public:
  enum class Phase : uint8_t { Idle, Marking, Sweeping, Compacting };
  using Stop = Marker::Stop;

  OldCycle(Spaces& spaces, const RootSet& roots, References& references)
      : spaces_(spaces), roots_(roots), references_(references), candidates_(spaces.old) {}

  // Any thread may ask.
  Phase phase() const { return phase_; }
  // Null unless it is marking.
  Marker* marker() const { return marker_.get(); }

  // Before a young collection. The arguments are those of Candidates::choose.
  void begin(size_t mostUsedBytes, double mostShare);
  // Every young collection and refinement is given this.
  void join(CollectionContext& context);

  // Whether the marker has run out of work, so that a pause may finish.
  bool mark(Workers& workers, const Stop& stop);
  bool mayFinishMarking() const { return phase_ == Phase::Marking && isDrained_; }
  // Right after a young collection: once it may, or in the pause that began the cycle. False if marking has
  // to go on.
  bool finishMarking(const CollectionContext& context, Deadline deadline);
  // Of the objects that were there when the last finished marking began.
  size_t liveBytes() const { return liveBytes_; }

  // Also in a pause. Only `sweep` leaves the phase.
  void sweepRegions(const Stop& stop);
  void sweep(const Stop& stop);

  // Around a young collection, which then evacuates those regions. The first is as Candidates::condemn.
  size_t condemn(int64_t nanos, size_t mostBytes, std::span<const Range> pinned) {
    return candidates_.condemn(nanos, mostBytes, pinned);
  }
  void freeCondemned();

  // In any phase, right before a full collection.
  void abandon();

 private:
  bool scanDeferredCards(Workers& workers, const Stop& stop);
  void shadeClassesOfLargeArrays();

  Spaces& spaces_;
  const RootSet& roots_;
  References& references_;
  Candidates candidates_;
  std::unique_ptr<Marker> marker_;
  std::atomic<Phase> phase_ = Phase::Idle;
  bool defersCards_ = false;
  Range deferredRange_;  // Where deferred cards are still to be scanned.
  bool isDrained_ = false;
  size_t liveBytes_ = 0;
  size_t unsweptTableParts_ = 0;
  Range markedRange_;  // Where marks may still be set.
};

}  // namespace jkiln
