#include "jit/cache/range_allocator.h"

#include <algorithm>

namespace jkiln::jit {

RangeAllocator::RangeAllocator(size_t capacity, size_t granule) : granule_(granule) {
  if (capacity >= granule) addGap(0, capacity / granule * granule);
}

void RangeAllocator::exclude(size_t offset, size_t bytes) {
  const auto [gapOffset, gapBytes] = *std::prev(byOffset_.upper_bound(offset));
  const size_t end = offset + roundUp(bytes);
  removeGap(gapOffset, gapBytes);
  if (gapOffset < offset) addGap(gapOffset, offset - gapOffset);
  if (end < gapOffset + gapBytes) addGap(end, gapOffset + gapBytes - end);
}

std::optional<size_t> RangeAllocator::allocate(size_t bytes) {
  bytes = roundUp(bytes);
  auto best = bySize_.lower_bound({bytes, 0});
  if (best == bySize_.end()) return std::nullopt;
  auto [gapBytes, offset] = *best;
  removeGap(offset, gapBytes);
  if (gapBytes > bytes) addGap(offset + bytes, gapBytes - bytes);
  usedBytes_ += bytes;
  return offset;
}

void RangeAllocator::free(size_t offset, size_t bytes) {
  bytes = roundUp(bytes);
  usedBytes_ -= bytes;
  if (auto after = byOffset_.find(offset + bytes); after != byOffset_.end()) {
    bytes += after->second;
    removeGap(after->first, after->second);
  }
  if (auto next = byOffset_.lower_bound(offset); next != byOffset_.begin()) {
    auto [beforeOffset, beforeBytes] = *std::prev(next);
    if (beforeOffset + beforeBytes == offset) {
      removeGap(beforeOffset, beforeBytes);
      offset = beforeOffset;
      bytes += beforeBytes;
    }
  }
  addGap(offset, bytes);
}

size_t RangeAllocator::roundUp(size_t bytes) const {
  return std::max(granule_, (bytes + granule_ - 1) / granule_ * granule_);
}

void RangeAllocator::addGap(size_t offset, size_t bytes) {
  byOffset_.emplace(offset, bytes);
  bySize_.emplace(bytes, offset);
}

void RangeAllocator::removeGap(size_t offset, size_t bytes) {
  byOffset_.erase(offset);
  bySize_.erase({bytes, offset});
}

}  // namespace jkiln::jit
