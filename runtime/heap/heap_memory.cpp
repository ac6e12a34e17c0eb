#include "runtime/heap/heap_memory.h"

#include <sys/mman.h>

#include "runtime/base/options.h"
#include "runtime/heap/barrier.h"

namespace jkiln {
namespace {

constexpr uintptr_t kLowestAddress = 64 * kMiB;
constexpr uintptr_t kLowLimit = 2 * kGiB;
// The heap grows only while the system would grant this much more, which the VM needs to report a full one.
constexpr size_t kHeadroomBytes = 32 * kMiB;

}  // namespace

// The card table's address has to fit in an instruction.
HeapMemory::HeapMemory(Reservation heap)
    : heap_(std::move(heap)),
      cards_(Reservation::between(kLowestAddress, kLowLimit, heap_.end() >> kCardShift)),
      headroom_(Reservation::anywhere(kHeadroomBytes)),
      firstObjects(heap_.end(), kCardShift),
      deferredCards(heap_.end(), kCardLineShift),
      markCells(heap_.end(), alignmentShift + kMarkCellShift),
      destinations(heap_.end(), alignmentShift + kMarkCellShift),
      overhangs(heap_.end(), kRegionShift),
      regionStates(heap_.end(), kRegionShift),
      regions(heap_.end(), kRegionShift) {}

std::unique_ptr<HeapMemory> HeapMemory::reserve(size_t bytes) {
  Reservation heap = Reservation::between(kUsualHeapStart, uintptr_t{1} << (32 + alignmentShift), bytes);
  // AddressSanitizer's shadow leaves only the lowest addresses.
  if (!heap) heap = Reservation::between(kLowestAddress, kLowLimit, bytes);
  if (!heap) return nullptr;
  heap.preferHugePages();

  auto memory = std::make_unique<HeapMemory>(std::move(heap));
  if (!memory->cards_ || !memory->headroom_ || !memory->firstObjects || !memory->deferredCards ||
      !memory->markCells || !memory->destinations || !memory->overhangs || !memory->regionStates ||
      !memory->regions)
    return nullptr;
  cardTableBias = memory->cards_.start();
  const bool isUnscaled = alignmentShift == kLeastAlignmentShift && memory->heap_.end() < 4 * kGiB;
  referenceShift = isUnscaled ? 0 : alignmentShift;
  return memory;
}

bool HeapMemory::commit(Range range) {
  const bool isCommitted = mprotect(headroom_.as<void>(), kHeadroomBytes, PROT_READ | PROT_WRITE) == 0 &&
                           heap_.commit(range.start - start(), range.bytes()) &&
                           cards_.commit(range.start >> kCardShift, range.bytes() >> kCardShift) &&
                           firstObjects.commit(range) && deferredCards.commit(range) &&
                           markCells.commit(range) && destinations.commit(range) && overhangs.commit(range) &&
                           regionStates.commit(range) && regions.commit(range);
  mprotect(headroom_.as<void>(), kHeadroomBytes, PROT_NONE);
  return isCommitted;
}

}  // namespace jkiln
