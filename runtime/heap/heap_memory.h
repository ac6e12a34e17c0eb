#pragma once

#include <sys/mman.h>

#include <atomic>
#include <memory>

#include "runtime/abi/card_table.h"
#include "runtime/base/alignment.h"
#include "runtime/base/reservation.h"
#include "runtime/heap/range.h"

namespace jkiln {

inline constexpr size_t kCardBytes = size_t{1} << kCardShift;
// The old space is accounted for, swept and compacted in units of this size.
inline constexpr unsigned kRegionShift = 18;
inline constexpr size_t kRegionBytes = size_t{1} << kRegionShift;
// One word of mark bits covers 64 places where an object may start.
inline constexpr unsigned kMarkCellShift = 6;

// Where the heap starts, unless those addresses are taken.
inline constexpr uintptr_t kUsualHeapStart = uintptr_t{2} << 30;

// One cache line of the card table.
inline constexpr unsigned kCardLineShift = kCardShift + 6;

enum class RegionState : uint8_t {
  Free,
  Used,
  Data,       // It lies wholly within a primitive array, and its cards have no first objects.
  Candidate,  // It is to be evacuated, so references into it are remembered.
  Condemned,  // The present pause evacuates it.
};

struct Region {
  uint32_t usedBytes;
  uint32_t holeBytes;       // What Holes has listed in it.
  uint32_t candidateIndex;  // While it is one.
  bool isResident;          // Else it reads as zero.
  bool isUnswept;           // It has dead objects, which only the marks tell from the others.
  bool startsLargeArray;
};

// A row for each `1 << shift` bytes of the heap. It is indexed from address zero, and the part below the heap
// is never touched.
template <typename Row>
class SideTable {
 public:
  SideTable(uintptr_t heapEnd, unsigned shift)
      : memory_(Reservation::anywhere(((heapEnd >> shift) + 1) * sizeof(Row))), shift_(shift) {}

  explicit operator bool() const { return static_cast<bool>(memory_); }
  Row* rows() const { return memory_.as<Row>(); }

  // Where a large heap has many rows, which are read at random.
  void preferHugePagesFor(Range range) {
    hugeRange_ = range;
    const uintptr_t start = alignUp(memory_.start() + offsetOf(range.start), kHugePageBytes);
    const uintptr_t end = (memory_.start() + offsetOf(range.end)) & -kHugePageBytes;
    if (start < end) madvise(reinterpret_cast<void*>(start), end - start, MADV_HUGEPAGE);
  }

  [[nodiscard]] bool commit(Range range) {
    // A huge page is made only where all of it is committed.
    const size_t aheadBytes = hugeRange_.holds(range.end) ? kHugePageBytes : sizeof(Row);
    return memory_.commit(offsetOf(range.start), offsetOf(range.end) - offsetOf(range.start) + aheadBytes);
  }

  // It also clears the rows that share a page with these, which are all committed.
  void clear(Range range) const {
    if (range.bytes() == 0) return;
    clearPages(memory_.start() + offsetOf(range.start) / kLargestPageBytes * kLargestPageBytes,
               memory_.start() + alignUp(offsetOf(range.end - 1) + 1, kLargestPageBytes));
  }

 private:
  size_t offsetOf(uintptr_t address) const { return (address >> shift_) * sizeof(Row); }

  Reservation memory_;
  const unsigned shift_;
  Range hugeRange_;
};

// The heap's addresses, and the tables beside them. It is not thread-safe.
class HeapMemory {
 public:
  // Null if the addresses cannot be had. Sets cardTableBias.
  static std::unique_ptr<HeapMemory> reserve(size_t bytes);
  explicit HeapMemory(Reservation heap);

  uintptr_t start() const { return heap_.start(); }
  // With its rows in each table. False if the system refuses the memory.
  [[nodiscard]] bool commit(Range range);

 private:
  Reservation heap_;
  Reservation cards_;
  Reservation headroom_;

 public:
  SideTable<Narrow> firstObjects;                    // By card.
  SideTable<uint64_t> deferredCards;                 // By line, a bit for each: see OldCycle.
  SideTable<uint64_t> markCells;                     // By cell.
  SideTable<Narrow> destinations;                    // By cell, in a full collection.
  SideTable<Narrow> overhangs;                       // By region: see Marks.
  SideTable<std::atomic<RegionState>> regionStates;  // Apart from the rest, for marking reads many.
  SideTable<Region> regions;
};

}  // namespace jkiln
