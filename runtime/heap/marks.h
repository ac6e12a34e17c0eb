#pragma once

#include <algorithm>
#include <atomic>
#include <bit>

#include "runtime/heap/heap_memory.h"

namespace jkiln {

// What marking has found alive: a bit for each unit of each live object, so that the bitmap alone shows where
// memory is free. A Narrow is a unit's number. Between markings all bits are clear.
class Marks {
 public:
  explicit Marks(const HeapMemory& memory) : memory_(memory), cells_(memory.markCells.rows()) {}

  static size_t cellOf(Narrow unit) { return static_cast<size_t>(unit) >> kMarkCellShift; }
  static size_t cellAt(uintptr_t address) { return address >> (referenceShift + kMarkCellShift); }
  static uintptr_t startOfCell(size_t cell) { return cell << (referenceShift + kMarkCellShift); }
  static uint64_t bitOf(Narrow unit) { return uint64_t{1} << (static_cast<size_t>(unit) % 64); }

  uint64_t cell(size_t index) const { return std::atomic_ref(cells_[index]).load(std::memory_order_relaxed); }
  bool isMarked(Narrow unit) const { return (cell(cellOf(unit)) & bitOf(unit)) != 0; }
  bool isMarked(uintptr_t address) const { return isMarked(narrow(objectAt(address))); }

  void prefetch(Narrow unit) const { __builtin_prefetch(&cells_[cellOf(unit)]); }

  // For an object, or for a run of new ones. False if it was marked already.
  [[gnu::always_inline]] bool tryMark(Range range) {
    const Narrow first = narrow(objectAt(range.start));
    const Narrow last = narrow(objectAt(range.end - 1));
    const uint64_t upToLast = (bitOf(last) << 1) - 1;
    const bool isInOneCell = cellOf(first) == cellOf(last);
    if ((setBits(cellOf(first), -bitOf(first) & (isInOneCell ? upToLast : ~uint64_t{0})) & bitOf(first)) != 0)
      return false;
    if (!isInOneCell) markRest(range, cellOf(first) + 1, cellOf(last), upToLast);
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
    uint64_t wanted = -bitOf(narrow(objectAt(start)));
    for (size_t index = cellAt(start); startOfCell(index) < end; ++index) {
      if (const uint64_t bits = (kMarked ? cell(index) : ~cell(index)) & wanted)
        return std::min(
            end, startOfCell(index) + (static_cast<uintptr_t>(std::countr_zero(bits)) << referenceShift));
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
