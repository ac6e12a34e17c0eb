#include "runtime/heap/resizer.h"

#include <algorithm>

namespace jkiln {

void Resizer::resize() {
  if (!resizeWithinMeans()) exitForWantOfMemory("the heap");
}

bool Resizer::resizeWithinMeans() {
  while (!tryResize()) {
    if (!sizing_.lowerMaximum(spaces_.usedBytes())) return false;
  }
  return true;
}

// The invariant: the old space, the survivors and a full eden together never exceed the heap's maximum.
bool Resizer::tryResize() {
  Space& old = spaces_.old;
  const size_t survivorBytes = spaces_.survivors().usedBytes();
  const size_t edenBytes = sizing_.edenBytes(old.usedBytes(), survivorBytes);
  const size_t youngBytes = std::min(edenBytes + survivorBytes, sizing_.maxBytes());
  const size_t initialOldBytes = options_.initialBytes - std::min(youngBytes, options_.initialBytes);
  const size_t oldBytes = std::min(sizing_.oldLimitBytes(), sizing_.maxBytes() - youngBytes);
  const size_t readyOldBytes = std::max(oldBytes, options_.touchesPages ? initialOldBytes : 0);
  if (!spaces_.commit(readyOldBytes, edenBytes)) return false;
  spaces_.eden.setCapacity(edenBytes);
  spaces_.emptySurvivors().setCapacity(sizing_.survivorBytes(edenBytes));
  old.setCapacity(oldBytes);
  if (options_.touchesPages) {
    spaces_.eden.keepResident(edenBytes);
    old.keepResident(readyOldBytes);
  }

  // Eden shrinks as the old space fills, and grows back after a full collection. The slack spares those
  // pages a fault each time.
  spaces_.eden.trim(edenBytes + edenBytes / 4);
  spaces_.survivors().trim(edenBytes / 4);
  spaces_.emptySurvivors().trim(edenBytes / 4);
  old.trim(old.capacityBytes());

  const size_t oldCommittedBytes = std::max(old.touchedBytes(), initialOldBytes);
  statistics_.noteSizes(survivorBytes, youngBytes, oldCommittedBytes);
  return true;
}

}  // namespace jkiln
