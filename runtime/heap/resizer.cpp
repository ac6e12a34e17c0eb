#include "runtime/heap/resizer.h"

#include <algorithm>

namespace jkiln {

HeapUse Resizer::use() const {
  const OldSpace& old = spaces_.old;
  return {.oldBytes = old.usedBytes(),
          .oldFootprintBytes = old.footprintBytes(),
          .holeBytes = old.holeBytes(),
          .oldAllocatedBytes = old.allocatedBytes(),
          .survivorBytes = spaces_.survivors().usedBytes()};
}

bool Resizer::resize(size_t awaitedBytes) {
  while (!tryResize(awaitedBytes)) {
    if (!sizing_.lowerMaximum(spaces_.usedBytes())) return false;
  }
  return true;
}

// The invariant: the old space, the survivors and a full eden together never exceed the heap's maximum.
bool Resizer::tryResize(size_t awaitedBytes) {
  HeapUse expected = use();
  if (sizing_.leavesRoom(expected.oldFootprintBytes + awaitedBytes))
    expected.oldFootprintBytes += awaitedBytes;
  const size_t edenBytes = sizing_.edenBytes(expected);
  const size_t youngBytes = std::min(edenBytes + expected.survivorBytes, sizing_.maxBytes());
  const size_t initialOldBytes = options_.initialBytes - std::min(youngBytes, options_.initialBytes);
  Regions& regions = spaces_.old.regions;
  const size_t touchedOldBytes =
      options_.touchesPages
          ? std::max(initialOldBytes, std::min(sizing_.oldLimitBytes(), sizing_.maxBytes() - youngBytes))
          : 0;
  if (!spaces_.commit(edenBytes) ||
      !regions.commitUpTo(regions.base() + std::max(touchedOldBytes, initialOldBytes) + kRegionBytes))
    return false;
  spaces_.eden.setCapacity(edenBytes);
  spaces_.emptySurvivors().setCapacity(sizing_.eden.survivorBytes(edenBytes));
  if (options_.touchesPages) {
    spaces_.eden.keepResident(edenBytes);
    regions.keepResident(touchedOldBytes);
  }

  // Eden follows the goal up and down. The slack spares those pages a fault each time.
  const bool isCramped = edenBytes < sizing_.eden.wantedBytes();
  spaces_.eden.trim(isCramped ? edenBytes : edenBytes + edenBytes / 2);
  spaces_.survivors().trim(isCramped ? 0 : edenBytes / 4);
  spaces_.emptySurvivors().trim(isCramped ? 0 : edenBytes / 4);
  keepWithinMaximum();
  statistics_.noteSizes(expected.survivorBytes, youngBytes, initialOldBytes);
  return true;
}

void Resizer::emptyEden() {
  for (Space* space : spaces_.young()) {
    space->trim(space == &spaces_.eden ? options_.initialBytes / 3 : 0);
  }
}

size_t Resizer::youngResidentBytes() const {
  return std::max(spaces_.eden.touchedBytes(), spaces_.eden.capacityBytes()) +
         spaces_.survivors().touchedBytes() + spaces_.emptySurvivors().touchedBytes();
}

size_t Resizer::mostOldFootprintBytes() const {
  const size_t youngBytes = spaces_.eden.capacityBytes() + spaces_.survivors().usedBytes();
  const size_t copyBytes = spaces_.eden.capacityBytes() > kLastEdenBytes ? youngBytes : 0;
  return sizing_.maxBytes() - std::min(youngBytes + copyBytes, sizing_.maxBytes());
}

size_t Resizer::leastOldResidentBytes() const {
  return options_.initialBytes - std::min(spaces_.eden.capacityBytes(), options_.initialBytes);
}

size_t Resizer::usualOldResidentBytes() const {
  return std::max(sizing_.oldLimitBytes() + sizing_.oldLimitBytes() / 4 + spaces_.eden.capacityBytes(),
                  leastOldResidentBytes());
}

void Resizer::keepWithinMaximum() {
  const size_t keptBytes = options_.maxBytes - std::min(youngResidentBytes(), options_.maxBytes);
  while (spaces_.old.regions.residentBytes() > keptBytes &&
         spaces_.old.releaseSome(keptBytes, /*splitsHugePages=*/true)) {
  }
}

}  // namespace jkiln
