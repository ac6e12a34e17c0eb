#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace jkiln::jit {

// Hands out pieces of [0, capacity) by best fit, and joins neighbours when they are freed. It keeps its books
// outside the range, which may therefore be memory that cannot be written. Not thread-safe.
class RangeAllocator {
 public:
  // Every piece starts at a multiple of `granule` and takes a whole number of them.
  RangeAllocator(size_t capacity, size_t granule);

  // Takes a free piece out of the range for good. It does not count as used.
  void exclude(size_t offset, size_t bytes);

  std::optional<size_t> allocate(size_t bytes);
  // `bytes` is what was asked for.
  void free(size_t offset, size_t bytes);

  size_t usedBytes() const { return usedBytes_; }
  size_t largestFreeBytes() const { return bySize_.empty() ? 0 : bySize_.rbegin()->first; }

 private:
  size_t roundUp(size_t bytes) const;
  void addGap(size_t offset, size_t bytes);
  void removeGap(size_t offset, size_t bytes);

  size_t granule_;
  size_t usedBytes_ = 0;
  std::map<size_t, size_t> byOffset_;           // The gaps, as offset and size.
  std::set<std::pair<size_t, size_t>> bySize_;  // The same gaps, as size and offset.
};

}  // namespace jkiln::jit
