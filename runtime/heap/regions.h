#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "runtime/heap/heap_memory.h"

namespace jkiln {

inline uintptr_t regionStartOf(uintptr_t address) { return address & -kRegionBytes; }

// Calls `visit(part)` for what the range has of each region.
template <typename Visit>
void forEachRegionPart(Range range, Visit visit) {
  for (uintptr_t start = range.start; start < range.end; start = regionStartOf(start) + kRegionBytes) {
    visit(Range{start, std::min(regionStartOf(start) + kRegionBytes, range.end)});
  }
}

// Which regions of the old space are free, and which have memory. It is not thread-safe, but that any thread
// may read the states and the counts.
class Regions {
 public:
  Regions(HeapMemory& memory, Range reserved)
      : memory_(memory), states_(memory.regionStates.rows()), reserved_(reserved) {}

  uintptr_t base() const { return reserved_.start; }
  // All from here on are free.
  uintptr_t end() const { return end_.load(std::memory_order_relaxed); }
  size_t takenBytes() const { return takenBytes_.load(std::memory_order_relaxed); }
  size_t residentBytes() const { return residentBytes_.load(std::memory_order_relaxed); }

  // The most that was taken since this was last asked.
  size_t takePeakBytes() { return peakBytes_.exchange(takenBytes()); }

  // Of the region that holds the address.
  Region& at(uintptr_t address) const { return memory_.regions.rows()[address >> kRegionShift]; }
  RegionState stateOf(uintptr_t address) const {
    return states_[address >> kRegionShift].load(std::memory_order_relaxed);
  }
  void setState(uintptr_t address, RegionState state) {
    states_[address >> kRegionShift].store(state, std::memory_order_relaxed);
  }

  // False if the addresses or the memory up to there cannot be had.
  [[nodiscard]] bool commitUpTo(uintptr_t end);

  // The lowest run of free regions that holds so much, so that the high ones empty. It may reach beyond what
  // is committed.
  Range findFree(size_t bytes);
  bool areFree(Range range) const;
  // For whole regions that are committed. False if all that were free read as zero.
  bool take(Range range);
  void free(uintptr_t start);

  // Returns a few free regions to the system, the highest first, unless only `keptBytes` are resident. False
  // if there was nothing to do. Splitting a huge page slows the use of the rest of it.
  bool releaseSome(size_t keptBytes, bool splitsHugePages);
  // Touches so much, which is committed. From then on nothing is returned.
  void keepResident(size_t bytes);
  bool staysResident() const { return keptEnd_ != base(); }

 private:
  void noteResident(uintptr_t start);
  size_t releaseWithin(Range hugePage);

  HeapMemory& memory_;
  std::atomic<RegionState>* const states_;
  const Range reserved_;
  uintptr_t committedEnd_ = base();
  uintptr_t keptEnd_ = base();
  uintptr_t lowestFree_ = base();  // None below it is free.
  uintptr_t residentEnd_ = base();
  std::array<uintptr_t, 2> releasedFrom_ = {base(), base()};  // How far down each kind of release has looked.
  std::atomic<uintptr_t> end_ = base();
  std::atomic<size_t> takenBytes_ = 0;
  std::atomic<size_t> peakBytes_ = 0;
  std::atomic<size_t> residentBytes_ = 0;
};

}  // namespace jkiln
