#include "runtime/threads/diverted_returns.h"

#include <vector>

#include <gtest/gtest.h>

namespace jkiln {
namespace {

struct CountingLess {
  static inline size_t comparisons = 0;

  bool operator()(const void* first, const void* second) const {
    ++comparisons;
    return std::less<const void*>()(first, second);
  }
};

// Diverts a whole stack, walks it, and returns through it.
size_t comparisonsAtDepth(size_t depth) {
  CountingLess::comparisons = 0;
  const std::vector<char> stack(depth + 1);
  DivertedReturns<CountingLess> returns;
  for (size_t frame = 0; frame < depth; ++frame) {
    returns.add(&stack[frame], &stack[frame + 1]);
  }
  for (size_t frame = 0; frame < depth; ++frame) {
    EXPECT_EQ(returns.originalOf(&stack[frame]), &stack[frame + 1]);
    returns.forget(&stack[frame]);
  }
  return CountingLess::comparisons;
}

// They were searched one by one, so eight times the depth took 64 times the work.
TEST(DivertedReturns, WorkGrowsLittleFasterThanTheDepth) {
  EXPECT_LT(comparisonsAtDepth(16'000), 12 * comparisonsAtDepth(2'000));
}

}  // namespace
}  // namespace jkiln
