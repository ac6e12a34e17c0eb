#include "jit/cache/range_allocator.h"

#include <algorithm>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace jkiln::jit {
namespace {

constexpr size_t kGranule = 16;
constexpr size_t kGranules = 200;

size_t granulesFor(size_t bytes) { return (bytes + kGranule - 1) / kGranule; }

size_t longestFreeRun(const std::vector<bool>& isTaken) {
  size_t longest = 0;
  size_t run = 0;
  for (const bool taken : isTaken) {
    run = taken ? 0 : run + 1;
    longest = std::max(longest, run);
  }
  return longest;
}

TEST(RangeAllocator, AgreesWithAMapOfGranulesThroughRandomUse) {
  RangeAllocator allocator(kGranules * kGranule, kGranule);
  std::vector<bool> isTaken(kGranules);
  std::vector<std::pair<size_t, size_t>> pieces;
  const auto flip = [&](size_t offset, size_t bytes, bool toTaken) {
    for (size_t index = 0; index < granulesFor(bytes); ++index) {
      ASSERT_NE(isTaken.at((offset / kGranule) + index), toTaken);
      isTaken[(offset / kGranule) + index] = toTaken;
    }
  };

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int step = 0; step < 3000; ++step) {
    if (!pieces.empty() && random() % 5 < 2) {
      std::swap(pieces[random() % pieces.size()], pieces.back());
      allocator.free(pieces.back().first, pieces.back().second);
      flip(pieces.back().first, pieces.back().second, false);
      pieces.pop_back();
    } else {
      const size_t bytes = 1 + (random() % 400);
      const std::optional<size_t> offset = allocator.allocate(bytes);
      ASSERT_EQ(offset.has_value(), granulesFor(bytes) <= longestFreeRun(isTaken));
      if (!offset) continue;
      ASSERT_EQ(*offset % kGranule, 0U);
      flip(*offset, bytes, true);
      pieces.emplace_back(*offset, bytes);
    }
    ASSERT_EQ(allocator.usedBytes(), std::ranges::count(isTaken, true) * kGranule);
    ASSERT_EQ(allocator.largestFreeBytes(), longestFreeRun(isTaken) * kGranule);
  }
}

}  // namespace
}  // namespace jkiln::jit
