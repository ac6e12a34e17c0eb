#pragma once

#include <array>
#include <atomic>
#include <deque>

#include "runtime/heap/object_walk.h"
#include "runtime/heap/regions.h"

namespace jkiln {

// Small holes of one region, linked through their own memory.
struct HoleChain {
  uintptr_t first = 0;
  size_t bytes = 0;

  bool empty() const { return first == 0; }
  size_t firstBytes() const { return headerOf(objectAt(first)).payload; }
  static uintptr_t& linkOf(uintptr_t hole) { return *objectAt(hole)->address<uintptr_t>(kHeaderBytes); }

  Range pop() {
    const Range hole{first, first + firstBytes()};
    bytes -= hole.bytes();
    first = linkOf(first);
    return hole;
  }
};

// The gaps between old objects that promotion may fill. None crosses the end of a region. It is not
// thread-safe.
class Holes {
 public:
  explicit Holes(Regions& regions) : regions_(regions) {}

  size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

  // The hole is a gap already. One that is too small to be of use is left out.
  void add(Range hole);
  void putBack(HoleChain chain);

  // Each is empty if there is none. The second is of 4 KiB or more.
  HoleChain takeChain();
  Range takeLarge(size_t leastBytes);

  // Nothing more is handed out of that region, until all holes are listed anew.
  void withdraw(uintptr_t region);
  // The caller resets the regions' counts.
  void clear();

 private:
  static constexpr unsigned kLargeShift = 12;

  void noteListed(uintptr_t address, size_t bytes);
  // False if its region has been withdrawn.
  bool noteTaken(uintptr_t address, size_t bytes);

  Regions& regions_;
  std::deque<HoleChain> chains_;
  uintptr_t lastOfNewestChain_ = 0;                                  // Zero once that may have been taken.
  std::array<std::deque<Range>, kRegionShift - kLargeShift> large_;  // By the logarithm of their size.
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace jkiln
