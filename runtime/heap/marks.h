#pragma once

#include <algorithm>
#include <atomic>
#include <bit>

#include "runtime/heap/heap_memory.h"

namespace jkiln {

// What marking has found alive: a bit for each unit of each live object, so that the bitmap alone shows where
// memory is free. A unit is as large as the alignment. Between markings all bits are clear.
class Marks {
 public:
  explicit Marks(const HeapMemory& memory) : memory_(memory), cells_(memory.markCells.rows()) {}

  static size_t cellAt(uintptr_t address) { return address >> (alignmentShift + kMarkCellShift); }
  static uintptr_t startOfCell(size_t cell) { return cell << (alignmentShift + kMarkCellShift); }
  static uint64_t bitAt(uintptr_t address) { return uint64_t{1} << ((address >> alignmentShift) % 64); }
  static size_t cellOf(Narrow object) { return cellAt(addressOf(widen(object))); }

  uint64_t cell(size_t index) const { return std::atomic_ref(cells_[index]).load(std::memory_order_relaxed); }
  bool isMarked(uintptr_t address) const { return (cell(cellAt(address)) & bitAt(address)) != 0; }
  bool isMarked(Narrow object) const { return isMarked(addressOf(widen(object))); }

  void prefetch(Narrow object) const { __builtin_prefetch(&cells_[cellOf(object)]); }

  // For an object, or for a run of new ones. False if it was marked already.
  [[gnu::always_inline]] bool tryMark(Range range) {
    const uintptr_t first = range.start;
    const uintptr_t last = range.end - 1;
    const uint64_t upToLast = (bitAt(last) << 1) - 1;
    const bool isInOneCell = cellAt(first) == cellAt(last);
    if ((setBits(cellAt(first), -bitAt(first) & (isInOneCell ? upToLast : ~uint64_t{0})) & bitAt(first)) != 0)
      return false;
    if (!isInOneCell) markRest(range, cellAt(first) + 1, cellAt(last), upToLast);
    return true;
  }

  // Nothing else uses the marks meanwhile.
  void unmark(Range range);
  void clear(Range range) const;

  // Where the region that starts at `start` is clear of marked objects that start in earlier ones.
  uintptr_t firstOwnAddress(uintptr_t start) const {
    return std::max(start, addressOf(widen(memory_.overhangs.rows()[start >> kRegionShift])));
  }

  // The first address in [start, end) whose mark is `kMarked`, or `end`.
  template <bool kMarked>
  uintptr_t find(uintptr_t start, uintptr_t end) const {
    uint64_t wanted = -bitAt(start);
    for (size_t index = cellAt(start); startOfCell(index) < end; ++index) {
      if (const uint64_t bits = (kMarked ? cell(index) : ~cell(index)) & wanted)
        return std::min(
            end, startOfCell(index) + (static_cast<uintptr_t>(std::countr_zero(bits)) << alignmentShift));
      wanted = ~uint64_t{0};
    }
    return end;
  }

 private:
  // Returns the cell as it was.
  uint64_t setBits(size_t index, uint64_t bits) {
    return std::atomic_ref(cells_[index]).fetch_or(bits, std::memory_order_relaxed);
  }

  void markRest(Range range, size_t firstWholeCell, size_t lastCell, uint64_t lastBits);

  const HeapMemory& memory_;
  uint64_t* const cells_;
};

}  // namespace jkiln
