#include "runtime/heap/spaces.h"

#include <algorithm>

#include "runtime/base/options.h"

namespace jkiln {

std::unique_ptr<Spaces> Spaces::reserve(size_t maxHeapBytes, size_t maxEdenBytes) {
  const size_t edenBytes = alignUp(maxEdenBytes, kHugePageBytes);
  const size_t survivorBytes = alignUp(maxEdenBytes / 4, kHugePageBytes);
  const size_t youngBytes = edenBytes + 2 * survivorBytes + kHugePageBytes;
  // Large arrays need runs of free regions, which more addresses than memory make easier to find.
  const size_t spareBytes =
      std::min(maxHeapBytes / 2, heapLimitBytes(alignmentShift) -
                                     std::min(maxHeapBytes + youngBytes, heapLimitBytes(alignmentShift)));
  const size_t oldBytes =
      alignUp(maxHeapBytes + std::max(spareBytes, youngBytes / 8) + 16 * kMiB, kHugePageBytes);
  std::unique_ptr<HeapMemory> memory = HeapMemory::reserve(oldBytes + youngBytes);
  return memory ? std::make_unique<Spaces>(std::move(memory), oldBytes, edenBytes, survivorBytes) : nullptr;
}

Spaces::Spaces(std::unique_ptr<HeapMemory> memory, size_t oldBytes, size_t edenBytes, size_t survivorBytes)
    : memory_(std::move(memory)), old(*memory_, {memory_->start(), memory_->start() + oldBytes}) {
  constexpr size_t kSmallPagedBytes = 256 * kMiB;
  const Range largeOld{memory_->start() + std::min(kSmallPagedBytes, oldBytes), memory_->start() + oldBytes};
  memory_->markCells.preferHugePagesFor(largeOld);
  memory_->firstObjects.preferHugePagesFor(largeOld);
  survivors_[0].place(memory_->start() + oldBytes, survivorBytes);
  eden.place(survivors_[0].reserved().end, edenBytes);
  survivors_[1].place(eden.reserved().end, survivorBytes);
}

bool Spaces::commit(size_t edenBytes) {
  return commit(eden, edenBytes) && commit(survivors_[0], edenBytes / 4) &&
         commit(survivors_[1], edenBytes / 4) &&
         old.readyFor(edenBytes + survivors().usedBytes() + obstacleBytes());
}

bool Spaces::commit(Space& space, size_t bytes) {
  // The copy loop reads a little beyond the last object.
  bytes = alignUp(std::min(bytes, space.reserved().bytes()) + kCardBytes, kHugePageBytes);
  if (bytes <= space.committedBytes) return true;
  if (!memory_->commit({space.base(), space.base() + bytes})) return false;
  space.committedBytes = bytes;
  return true;
}

size_t Spaces::obstacleBytes() {
  size_t bytes = 0;
  for (const Space* space : young()) {
    for (const Range obstacle : space->obstacles()) {
      bytes += obstacle.bytes();
    }
  }
  return bytes;
}

}  // namespace jkiln
