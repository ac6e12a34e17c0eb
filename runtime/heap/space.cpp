#include "runtime/heap/space.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/alignment.h"
#include "runtime/base/reservation.h"
#include "runtime/heap/object_walk.h"

namespace jkiln {

void Space::place(uintptr_t base, size_t reservedBytes) {
  top_ = base_ = limit_ = untouched_ = base;
  reservedBytes_ = reservedBytes;
}

bool Space::isObstacle(uintptr_t address) const {
  return std::ranges::binary_search(obstacles_, address, {}, &Range::start);
}

uintptr_t Space::allocate(size_t bytes) {
  if (!obstacles_.empty()) [[unlikely]]
    return allocateAmongObstacles(bytes);
  uintptr_t start = top();
  do {
    if (start + bytes > limit_) return 0;
  } while (!top_.compare_exchange_weak(start, start + bytes, std::memory_order_relaxed));
  return start;
}

uintptr_t Space::allocateAmongObstacles(size_t bytes) {
  while (true) {
    uintptr_t start = top();
    const auto next = std::ranges::lower_bound(obstacles_, start, {}, &Range::start);
    const bool fits = next == obstacles_.end() || start + bytes <= next->start;
    if ((fits ? start : next->end) + bytes > limit_) return 0;
    if (!top_.compare_exchange_weak(start, fits ? start + bytes : next->end, std::memory_order_relaxed))
      continue;
    if (fits) return start;
    writeGap({start, next->start});
  }
}

uintptr_t Space::allocateZeroed(size_t bytes) {
  const uintptr_t start = allocate(bytes);
  if (start != 0) zero(start, bytes);
  return start;
}

void Space::zero(uintptr_t start, size_t bytes) const {
  if (bytes != 0 && start < untouched_)
    std::memset(reinterpret_cast<void*>(start), 0, std::min(bytes, untouched_ - start));
}

bool Space::tryGiveBack(uintptr_t start, uintptr_t end) {
  return top_.compare_exchange_strong(end, start, std::memory_order_relaxed);
}

void Space::setCapacity(size_t bytes) {
  limit_ = base_ + (std::min(bytes, reservedBytes_) & -objectAlignment());
}

void Space::clear() {
  untouched_ = std::max(untouched_, top());
  top_ = base_;
}

void Space::keepPinned(std::span<const Range> arrays) {
  const std::vector<Range> earlier = std::exchange(obstacles_, {});
  std::ranges::copy_if(arrays, std::back_inserter(obstacles_),
                       [&](Range array) { return reserved().holds(array.start); });
  for (const Range left : earlier) {
    if (left.start < top() && !isObstacle(left.start)) writeGap(left);
  }
}

void Space::trim(size_t keptBytes) {
  const uintptr_t kept = alignUp(std::max(extent().end, base_ + keptBytes), kHugePageBytes);
  if (kept >= untouched_ || residentBytes_ != 0) return;
  if (releasePages(kept, alignUp(untouched_, kHugePageBytes))) untouched_ = kept;
}

void Space::keepResident(size_t bytes) {
  if (bytes <= residentBytes_) return;
  touchPages(base_ + residentBytes_, base_ + bytes);
  residentBytes_ = bytes;
}

}  // namespace jkiln
