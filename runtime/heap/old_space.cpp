#include "runtime/heap/old_space.h"

#include <cstring>

#include "runtime/base/options.h"

namespace jkiln {
namespace {

// From this size on, an array is zeroed by the system as it is used, and not while a safepoint waits.
constexpr size_t kLazilyZeroedBytes = 48 * kMiB;

}  // namespace

uintptr_t OldSpace::allocateLarge(size_t bytes, bool holdsReferences, size_t mostFootprintBytes) {
  Range room;
  bool needsZeroing = false;
  {
    const MutexLock lock(mutex_);
    room = regions.findFree(bytes);
    if (footprintBytes() + bytes > mostFootprintBytes ||
        !regions.commitUpTo(std::max(room.end, regions.end()) + promotionRoomBytes_))
      return 0;
    needsZeroing = regions.take(room);
  }
  if (needsZeroing && bytes >= kLazilyZeroedBytes && !regions.staysResident()) {
    clearPages(room.start, room.end);
  } else if (needsZeroing) {
    std::memset(reinterpret_cast<void*>(room.start), 0, bytes);
  }

  const Range array{room.start, room.start + bytes};
  for (uintptr_t region = room.start; region < room.end; region += kRegionBytes) {
    if (!holdsReferences && region != room.start && region + kRegionBytes < room.end) {
      regions.setState(region, RegionState::Data);
    } else {
      std::fill_n(&firstObjects_[region >> kCardShift], kRegionBytes / kCardBytes,
                  narrow(objectAt(array.start)));
    }
  }
  const MutexLock lock(mutex_);
  regions.at(array.start).startsLargeArray = true;
  count(array);
  noteFilled(array);
  addHole({array.end, room.end});
  return array.start;
}

bool OldSpace::readyFor(size_t promotedBytes) {
  // Each worker may leave its buffers unfilled, and the end of each buffer is lost.
  const size_t bytes = promotedBytes + promotedBytes / 8 + kMostCollectorWorkers * 64 * kKiB + kRegionBytes;
  if (!regions.commitUpTo(regions.end() + bytes)) return false;
  promotionRoomBytes_ = bytes;
  return true;
}

HoleChain OldSpace::takeChain() {
  const MutexLock lock(mutex_);
  const HoleChain chain = holes_.takeChain();
  if (!chain.empty()) count({regionStartOf(chain.first), regionStartOf(chain.first) + chain.bytes});
  return chain;
}

Range OldSpace::take(size_t leastBytes, size_t wantedBytes) {
  const MutexLock lock(mutex_);
  if (open_.bytes() < leastBytes) open(leastBytes, /*mayCrossRegions=*/leastBytes == wantedBytes);
  const Range piece{open_.start, std::min(open_.start + wantedBytes, open_.end)};
  open_.start = piece.end;
  count(piece);
  return piece;
}

// What is left after the next piece lies in one region.
void OldSpace::open(size_t leastBytes, bool mayCrossRegions) {
  Range room = holes_.takeLarge(leastBytes);
  if (room.bytes() == 0) {
    const Range next{open_.end, alignUp(open_.start + leastBytes, kRegionBytes)};
    const bool grows =
        mayCrossRegions && open_.bytes() != 0 && open_.end % kRegionBytes == 0 && regions.areFree(next);
    room = grows ? next : regions.findFree(leastBytes);
    regions.take(room);
    if (grows) room.start = std::exchange(open_, {}).start;
  }
  addHole(std::exchange(open_, room));
}

void OldSpace::noteFilled(Range objects) {
  if (!marksNewObjects_ || objects.bytes() == 0) return;
  marks.tryMark(objects);
  newlyMarkedBytes_.fetch_add(objects.bytes(), std::memory_order_relaxed);
}

void OldSpace::giveBack(Range unused) {
  if (unused.bytes() == 0) return;
  const MutexLock lock(mutex_);
  regions.at(unused.start).usedBytes -= unused.bytes();
  usedBytes_ -= unused.bytes();
  allocatedBytes_ -= unused.bytes();
  addHole(unused);
}

void OldSpace::giveBack(HoleChain unused) {
  if (unused.empty()) return;
  const MutexLock lock(mutex_);
  regions.at(unused.first).usedBytes -= unused.bytes;
  usedBytes_ -= unused.bytes;
  allocatedBytes_ -= unused.bytes;
  holes_.putBack(unused);
}

void OldSpace::endPromotion() { addHole(std::exchange(open_, {})); }

void OldSpace::count(Range range) {
  forEachRegionPart(range, [&](Range part) { regions.at(part.start).usedBytes += part.bytes(); });
  usedBytes_ += range.bytes();
  allocatedBytes_ += range.bytes();
}

void OldSpace::addHole(Range hole) {
  if (hole.bytes() == 0) return;
  makeGap(hole);
  if (!mayMove(hole.start)) holes_.add(hole);
}

void OldSpace::reclaim(Range range) {
  forEachRegionPart(range, [&](Range part) {
    Region& region = regions.at(part.start);
    const size_t freedBytes = std::min<size_t>(part.bytes(), region.usedBytes);
    region.usedBytes -= freedBytes;
    usedBytes_.store(usedBytes_.load(std::memory_order_relaxed) - freedBytes, std::memory_order_relaxed);
    if (poisonsFreeMemory && regions.stateOf(part.start) != RegionState::Data) poison(part);
    if (part.start % kRegionBytes == 0) region.startsLargeArray = false;
    part.bytes() == kRegionBytes ? regions.free(part.start) : addHole(part);
  });
}

void OldSpace::forEachObject(const std::function<void(Object*)>& visit) const {
  forEachRegionPart(extent(), [&](Range region) {
    if (!holds(region.start) || regions.stateOf(region.start) == RegionState::Data) return;
    forEachObjectOn(region, [&](Object* object, const Class* /*klass*/) {
      if (addressOf(object) >= region.start) visit(object);
    });
  });
}

void OldSpace::beginMarking() {
  marksNewObjects_ = true;
  newlyMarkedBytes_ = 0;
}

void OldSpace::beginSweep(size_t markedBytes) {
  marksNewObjects_ = false;
  holes_.clear();
  forEachRegionPart(extent(), [&](Range part) {
    if (!holds(part.start)) return;
    Region& region = regions.at(part.start);
    region.usedBytes = kRegionBytes;
    region.holeBytes = 0;
    region.isUnswept = true;
  });
  usedBytes_ = regions.takenBytes();
  unsweptDeadBytes_ = usedBytes_ - markedBytes - newlyMarkedBytes_;
  sweptEnd_ = regions.base();
}

bool OldSpace::sweepNext() {
  const MutexLock lock(mutex_);
  if (sweptEnd_ >= regions.end()) return false;
  const uintptr_t start = std::exchange(sweptEnd_, sweptEnd_ + kRegionBytes);
  if (!std::exchange(regions.at(start).isUnswept, false)) return true;
  size_t deadBytes = 0;
  for (uintptr_t dead = marks.find<false>(start, sweptEnd_); dead < sweptEnd_;) {
    const uintptr_t live = marks.find<true>(dead, sweptEnd_);
    reclaim({dead, live});
    deadBytes += live - dead;
    dead = marks.find<false>(live, sweptEnd_);
  }
  unsweptDeadBytes_ -= deadBytes;
  return true;
}

void OldSpace::withdrawHolesOf(uintptr_t region) { holes_.withdraw(region); }

void OldSpace::vacate(Range regionRun, Range objects) {
  forEachRegionPart(regionRun, [&](Range part) {
    regions.setState(part.start, RegionState::Used);
    usedBytes_ += kRegionBytes - std::exchange(regions.at(part.start).usedBytes, kRegionBytes);
  });
  reclaim(objects);
}

void OldSpace::rebuild(uintptr_t top, std::span<const Range> gaps) {
  const Range all{regions.base(), std::max(alignUp(top, kRegionBytes), regions.end())};
  marksNewObjects_ = false;
  holes_.clear();
  regions.take(all);
  forEachRegionPart(all, [&](Range part) {
    Region& region = regions.at(part.start);
    region.usedBytes = kRegionBytes;
    region.holeBytes = 0;
    region.isUnswept = false;
  });
  usedBytes_ = all.bytes();
  unsweptDeadBytes_ = 0;
  for (const Range gap : gaps) {
    reclaim(gap);
  }
  reclaim({top, all.end});
}

bool OldSpace::releaseSome(size_t keptBytes, bool splitsHugePages) {
  const MutexLock lock(mutex_);
  return regions.releaseSome(keptBytes, splitsHugePages);
}

}  // namespace jkiln
