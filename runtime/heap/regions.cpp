#include "runtime/heap/regions.h"

#include <algorithm>

#include "runtime/heap/barrier.h"

namespace jkiln {

bool Regions::commitUpTo(uintptr_t end) {
  // The copy loop reads a little beyond the last object.
  end = alignUp(end + kCardBytes, kHugePageBytes);
  if (end <= committedEnd_) return true;
  if (end > reserved_.end || !memory_.commit({committedEnd_, end})) return false;
  committedEnd_ = end;
  return true;
}

Range Regions::findFree(size_t bytes) {
  while (lowestFree_ < end() && stateOf(lowestFree_) != RegionState::Free) {
    lowestFree_ += kRegionBytes;
  }
  uintptr_t start = lowestFree_;
  for (uintptr_t region = start; region < end() && region < start + bytes; region += kRegionBytes) {
    if (stateOf(region) != RegionState::Free) start = region + kRegionBytes;
  }
  return {start, start + alignUp(bytes, kRegionBytes)};
}

bool Regions::areFree(Range range) const {
  for (uintptr_t region = range.start; region < std::min(range.end, end()); region += kRegionBytes) {
    if (stateOf(region) != RegionState::Free) return false;
  }
  return range.end < committedEnd_;
}

bool Regions::take(Range range) {
  JKILN_CHECK(range.end < committedEnd_);
  bool anyWasResident = false;
  for (uintptr_t region = range.start; region < range.end; region += kRegionBytes) {
    if (stateOf(region) != RegionState::Free) continue;
    anyWasResident |= at(region).isResident;
    noteResident(region);
    setState(region, RegionState::Used);
    takenBytes_ += kRegionBytes;
  }
  end_ = std::max(end(), range.end);
  peakBytes_ = std::max<size_t>(peakBytes_, takenBytes());
  return anyWasResident;
}

void Regions::noteResident(uintptr_t start) {
  if (!std::exchange(at(start).isResident, true)) residentBytes_ += kRegionBytes;
  residentEnd_ = std::max(residentEnd_, start + kRegionBytes);
}

void Regions::free(uintptr_t start) {
  if (stateOf(start) != RegionState::Data) std::fill(cardOf(start), cardOf(start + kRegionBytes), kCleanCard);
  setState(start, RegionState::Free);
  at(start) = {.isResident = at(start).isResident};
  takenBytes_ -= kRegionBytes;
  lowestFree_ = std::min(lowestFree_, start);
  releasedFrom_.fill(alignUp(residentEnd_, kHugePageBytes));
  while (end() > base() && stateOf(end() - 1) == RegionState::Free) {
    end_ -= kRegionBytes;
  }
}

bool Regions::releaseSome(size_t keptBytes, bool splitsHugePages) {
  uintptr_t& cursor = releasedFrom_[splitsHugePages ? 1 : 0];
  while (cursor > base() && residentBytes() > keptBytes && !staysResident()) {
    cursor -= kHugePageBytes;
    const Range page{cursor, cursor + kHugePageBytes};
    if ((splitsHugePages || areFree(page)) && releaseWithin(page) != 0) return true;
  }
  return false;
}

size_t Regions::releaseWithin(Range hugePage) {
  size_t releasedBytes = 0;
  for (uintptr_t start = hugePage.start; start < hugePage.end; start += kRegionBytes) {
    uintptr_t end = start;
    size_t bytes = 0;
    for (; end < hugePage.end && stateOf(end) == RegionState::Free; end += kRegionBytes) {
      bytes += at(end).isResident ? kRegionBytes : 0;
    }
    if (bytes != 0 && releasePages(start, end)) {
      for (uintptr_t region = start; region < end; region += kRegionBytes) {
        at(region).isResident = false;
      }
      releasedBytes += bytes;
    }
    start = end;
  }
  residentBytes_ -= releasedBytes;
  return releasedBytes;
}

void Regions::keepResident(size_t bytes) {
  for (; keptEnd_ < base() + bytes; keptEnd_ += kRegionBytes) {
    touchPages(keptEnd_, keptEnd_ + kRegionBytes);
    noteResident(keptEnd_);
  }
}

}  // namespace jkiln
