#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "runtime/base/mutex.h"
#include "runtime/heap/holes.h"
#include "runtime/heap/marks.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/regions.h"

namespace jkiln {

// The old generation. An object stays where it was put, unless its region is evacuated or a full collection
// runs. It may cross the end of a region. Each region that is not free is filled with objects and gaps.
class OldSpace {
 public:
  OldSpace(HeapMemory& memory, Range reserved)
      : marks(memory), regions(memory, reserved), firstObjects_(memory.firstObjects.rows()) {}

  Marks marks;
  Regions regions;

  // Any thread may read these.
  Range extent() const { return {regions.base(), regions.end()}; }
  // Objects, less those that the last marking found dead.
  size_t usedBytes() const { return usedBytes_ - std::min<size_t>(unsweptDeadBytes_, usedBytes_); }
  size_t holeBytes() const { return holes_.bytes(); }
  // What it takes of the heap's maximum. The rest of the latest region does not count.
  size_t footprintBytes() const {
    return regions.takenBytes() - std::min({holeBytes(), kRegionBytes, regions.takenBytes()});
  }
  // All that it has ever been given.
  uint64_t allocatedBytes() const { return allocatedBytes_; }

  bool holds(uintptr_t address) const {
    return extent().holds(address) && regions.stateOf(address) != RegionState::Free;
  }
  // For an address in this space.
  bool mayMove(uintptr_t address) const { return regions.stateOf(address) >= RegionState::Candidate; }
  bool isCondemned(uintptr_t address) const { return regions.stateOf(address) == RegionState::Condemned; }

  // For a thread in the Java state: zeroed regions for one array, whose header it writes before it next
  // polls. 0 if the footprint would pass the limit, or the memory cannot be had.
  uintptr_t allocateLarge(size_t bytes, bool holdsReferences, size_t mostFootprintBytes);
  // Until it is called again, promoting so much cannot fail. False if the memory cannot be had.
  [[nodiscard]] bool readyFor(size_t promotedBytes);

  // For the workers of a pause, through a PromotionBuffer.
  HoleChain takeChain();
  Range take(size_t leastBytes, size_t wantedBytes);
  void noteFilled(Range objects);
  void giveBack(Range unused);
  void giveBack(HoleChain unused);
  void endPromotion();

  // Every object and gap is recorded, so that a card can be scanned by itself.
  void record(uintptr_t start, size_t bytes) const {
    for (uintptr_t card = alignUp(start, kCardBytes); card < start + bytes; card += kCardBytes) {
      firstObjects_[card >> kCardShift] = narrow(objectAt(start));
    }
  }
  void makeGap(Range range) const {
    writeGap(range);
    record(range.start, range.bytes());
  }
  // For the object or gap that covers the first byte of a card.
  const Narrow& firstObjectOn(uintptr_t card) const { return firstObjects_[card >> kCardShift]; }

  // Calls `visit(object, klass)` for the objects that overlap a run of cards in a region that is not Data.
  template <typename Visit>
  [[gnu::always_inline]] void forEachObjectOn(Range cards, Visit visit) const {
    const bool hasDead = regions.at(cards.start).isUnswept;
    uintptr_t address = hasDead && !marks.isMarked(cards.start)
                            ? marks.find<true>(cards.start, cards.end)
                            : addressOf(widen(firstObjectOn(cards.start)));
    while (address < cards.end) {
      Object* object = objectAt(address);
      const Header header = classAndGapOf(object);
      if (header.isGap()) {
        address += header.payload;
        continue;
      }
      visit(object, header.klass());
      address += sizeOf(object, header.klass());
      if (hasDead && address < cards.end) address = marks.find<true>(address, cards.end);
    }
  }
  // The world is stopped.
  void forEachObject(const std::function<void(Object*)>& visit) const;

  // Between these two, for which the world is stopped, what is new is marked.
  void beginMarking();
  void beginSweep(size_t markedBytes);
  // Frees the dead objects of one more region. False if none was left.
  bool sweepNext();

  void withdrawHolesOf(uintptr_t region);
  // After an evacuation: all that started in a run of condemned regions has left these addresses.
  void vacate(Range regionRun, Range objects);
  // After a full collection, which has left objects up to `top` but for these gaps.
  void rebuild(uintptr_t top, std::span<const Range> gaps);
  // As Regions::releaseSome.
  bool releaseSome(size_t keptBytes, bool splitsHugePages);

  bool poisonsFreeMemory = false;

 private:
  // All need the mutex, or the world stopped and no other worker.
  void count(Range range);
  void reclaim(Range range);
  void open(size_t leastBytes, bool mayCrossRegions);
  void addHole(Range hole);

  Narrow* const firstObjects_;
  Mutex mutex_{LockRank::OldSpace};
  Holes holes_{regions};
  Range open_;  // What the present pause is cutting its buffers from.
  size_t promotionRoomBytes_ = 0;
  bool marksNewObjects_ = false;
  uintptr_t sweptEnd_ = 0;
  std::atomic<size_t> newlyMarkedBytes_ = 0;
  std::atomic<size_t> usedBytes_ = 0;  // The sum over the regions.
  std::atomic<size_t> unsweptDeadBytes_ = 0;
  std::atomic<uint64_t> allocatedBytes_ = 0;
};

}  // namespace jkiln
