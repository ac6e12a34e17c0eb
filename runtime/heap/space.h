#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "runtime/heap/range.h"

namespace jkiln {

// A range of the young generation, which is filled from the bottom.
class Space {
 public:
  void place(uintptr_t base, size_t reservedBytes);

  uintptr_t base() const { return base_; }
  uintptr_t top() const { return top_.load(std::memory_order_relaxed); }
  size_t usedBytes() const { return top() - base_; }
  size_t capacityBytes() const { return limit_ - base_; }
  Range reserved() const { return {base_, base_ + reservedBytes_}; }
  // What may be backed by memory.
  size_t touchedBytes() const { return std::max(untouched_, top()) - base_; }

  // Arrays that were pinned at the last collection, in order. They stayed, and allocation steps over them.
  std::span<const Range> obstacles() const { return obstacles_; }
  bool isObstacle(uintptr_t address) const;
  bool holds(uintptr_t address) const { return address - base_ < usedBytes() || isObstacle(address); }
  // No object lies outside it.
  Range extent() const { return {base_, std::max(top(), obstacles_.empty() ? 0 : obstacles_.back().end)}; }

  // Any number of threads may call these at once. The result is 0 if the space is at its capacity.
  uintptr_t allocate(size_t bytes);
  uintptr_t allocateZeroed(size_t bytes);
  // For memory that has been allocated, and not yet written to.
  void zero(uintptr_t start, size_t bytes) const;
  // Takes back the end of the latest allocation. False if it is not the latest.
  bool tryGiveBack(uintptr_t start, uintptr_t end);

  // The rest need the world stopped.
  void setCapacity(size_t bytes);
  void clear();
  // Those of the arrays that lie here become its obstacles.
  void keepPinned(std::span<const Range> arrays);
  // Returns to the system what lies beyond both the objects and `keptBytes`.
  void trim(size_t keptBytes);
  // Touches so much, which is committed. From then on the space returns nothing to the system.
  void keepResident(size_t bytes);

  size_t committedBytes = 0;

 private:
  uintptr_t allocateAmongObstacles(size_t bytes);

  uintptr_t base_ = 0;
  uintptr_t limit_ = 0;
  uintptr_t untouched_ = 0;  // Memory above both this and the top is still zero.
  size_t reservedBytes_ = 0;
  size_t residentBytes_ = 0;
  std::vector<Range> obstacles_;
  alignas(64) std::atomic<uintptr_t> top_ = 0;
};

}  // namespace jkiln
