#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "runtime/heap/collections.h"

namespace jkiln {

// What a full collection found alive: a bit for each word of each live object. A Narrow is a word's number.
class Marks {
 public:
  // The unit of work in compaction. An object belongs to the region in which it starts.
  static constexpr size_t kRegionBytes = size_t{256} * 1024;

  explicit Marks(Spaces& spaces)
      : cells_(spaces.markBits()),
        heapStart_(spaces.start()),
        overhangs_(regionOf(spaces.occupied().back()->top()) + 1) {}

  static size_t cellOf(Narrow word) { return static_cast<size_t>(word) / kBitsPerCell; }
  static uint64_t bitOf(Narrow word) { return uint64_t{1} << (static_cast<size_t>(word) % kBitsPerCell); }

  uint64_t cell(size_t index) const { return std::atomic_ref(cells_[index]).load(std::memory_order_relaxed); }
  bool isMarked(Narrow word) const { return (cell(cellOf(word)) & bitOf(word)) != 0; }

  // False if the object was marked already.
  template <bool kParallel>
  [[gnu::always_inline]] bool tryMark(Object* object, size_t bytes) {
    const Narrow first = narrow(object);
    const uintptr_t end = addressOf(object) + bytes;
    const Narrow last = narrow(objectAt(end - kWordBytes));
    const uint64_t upToLast = (bitOf(last) << 1) - 1;
    const bool isInOneCell = cellOf(first) == cellOf(last);
    const uint64_t firstBits = -bitOf(first) & (isInOneCell ? upToLast : ~uint64_t{0});
    if ((setBits<kParallel>(cellOf(first), firstBits) & bitOf(first)) != 0) return false;
    if (isInOneCell) [[likely]]
      return true;

    std::fill(cells_ + cellOf(first) + 1, cells_ + cellOf(last), ~uint64_t{0});
    setBits<kParallel>(cellOf(last), upToLast);
    for (size_t region = regionOf(addressOf(object)) + 1; region <= regionOf(end - 1); ++region) {
      overhangs_[region] = end;
    }
    return true;
  }

  // Where the region that starts at `start` is clear of objects that belong to earlier ones.
  uintptr_t firstOwnAddress(uintptr_t start) const { return std::max(start, overhangs_[regionOf(start)]); }

  // The first address in [start, end) whose mark is `kMarked`, or `end`.
  template <bool kMarked>
  uintptr_t find(uintptr_t start, uintptr_t end) const {
    uint64_t wanted = -bitOf(narrow(objectAt(start)));
    for (size_t index = start / kCardBytes; index * kCardBytes < end; ++index) {
      if (const uint64_t bits = (kMarked ? cell(index) : ~cell(index)) & wanted) {
        return std::min(end, index * kCardBytes + std::countr_zero(bits) * kWordBytes);
      }
      wanted = ~uint64_t{0};
    }
    return end;
  }

 private:
  static constexpr size_t kWordBytes = kObjectAlignment;
  static constexpr size_t kBitsPerCell = 64;
  static_assert(kBitsPerCell * kWordBytes == kCardBytes);

  size_t regionOf(uintptr_t address) const { return (address - heapStart_) / kRegionBytes; }

  // Returns the cell as it was.
  template <bool kParallel>
  uint64_t setBits(size_t index, uint64_t bits) {
    if (kParallel) return std::atomic_ref(cells_[index]).fetch_or(bits, std::memory_order_relaxed);
    return std::exchange(cells_[index], cells_[index] | bits);
  }

  uint64_t* cells_;
  uintptr_t heapStart_;
  std::vector<uintptr_t> overhangs_;  // For each region: the end of an earlier object that reaches into it.
};

// The first phase of a full collection. It also processes references, and drops the roots that died.
void markLiveObjects(const CollectionContext& context, Marks& marks);

}  // namespace jkiln
