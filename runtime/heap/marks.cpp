#include "runtime/heap/marks.h"

namespace jkiln {

void Marks::markRest(Range range, size_t firstWholeCell, size_t lastCell, uint64_t lastBits) {
  for (size_t index = firstWholeCell; index < lastCell; ++index) {
    std::atomic_ref(cells_[index]).store(~uint64_t{0}, std::memory_order_relaxed);
  }
  setBits(lastCell, lastBits);
  for (size_t region = (range.start >> kRegionShift) + 1; region <= (range.end - 1) >> kRegionShift;
       ++region) {
    memory_.overhangs.rows()[region] = narrow(objectAt(range.end));
  }
}

void Marks::unmark(Range range) {
  for (uintptr_t address = range.start; address < range.end; address += objectAlignment()) {
    cells_[cellAt(address)] &= ~bitAt(address);
  }
}

void Marks::clear(Range range) const {
  memory_.markCells.clear(range);
  memory_.overhangs.clear(range);
}

}  // namespace jkiln
