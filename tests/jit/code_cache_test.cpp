#include "jit/cache/code_cache.h"

#include <gtest/gtest.h>

#include "jit/cache/relocation.h"
#include "runtime/base/options.h"
#include "runtime/code/compiled_method.h"
#include "tests/jit/sample_code.h"

namespace jkiln::jit {
namespace {

uintptr_t one() { return 1; }
uintptr_t two() { return 2; }

std::unique_ptr<CodeCache> newCache(size_t bytes) {
  auto cache = CodeCache::create(bytes);
  EXPECT_TRUE(cache) << cache.error();
  return std::move(cache).value();
}

// Every symbol is `address`.
uintptr_t run(CodeCache& cache, const CodeCache::Block& block, const MachineCode& code, uintptr_t address) {
  const auto written = cache.write(block, code, [&](Symbol /*symbol*/) { return address; });
  EXPECT_TRUE(written) << written.error();
  return written ? reinterpret_cast<uintptr_t (*)()>(const_cast<uint8_t*>(block.code.data()))() : 0;
}

TEST(CodeCache, ReachesTheVmAndClassesFromEveryPartOfTheLargestCache) {
  const auto cache = newCache(kCodeLimits.maxBytes);
  constexpr size_t kStepBytes = 30 * kMiB;
  size_t count = 0;
  while (const auto block = cache->allocate(kStepBytes, 0)) {
    // The end of a block is furthest from the far jumps.
    const CodeCache::Block end{.code = block->code.last(CompiledMethod::kGranuleBytes)};
    EXPECT_EQ(run(*cache, end, samples::jumpToExternal(), reinterpret_cast<uintptr_t>(one)), 1U);
    for (const uintptr_t klass : {uintptr_t{0x1008}, uintptr_t{INT32_MAX - 7}}) {
      EXPECT_EQ(run(*cache, end, samples::returnClass(), klass), klass);
    }
    ++count;
  }
  EXPECT_GE(count * kStepBytes, kCodeLimits.maxBytes * 9 / 10);
}

TEST(CodeCache, RunsTheNewCodeInABlockThatIsReused) {
  const auto cache = newCache(64 * kKiB);
  const MachineCode jump = samples::jumpToExternal();
  const CodeCache::Block first = cache->allocate(jump.bytes.size(), 0).value();
  EXPECT_EQ(run(*cache, first, jump, reinterpret_cast<uintptr_t>(one)), 1U);
  cache->free(first);
  EXPECT_EQ(cache->usedBytes(), 0U);

  const CodeCache::Block second = cache->allocate(jump.bytes.size(), 0).value();
  ASSERT_EQ(second.code.data(), first.code.data());
  EXPECT_EQ(run(*cache, second, jump, reinterpret_cast<uintptr_t>(two)), 2U);
}

TEST(CodeCache, RefusesAnAddressThatIsOutOfReach) {
  const auto cache = newCache(64 * kKiB);
  const MachineCode code = samples::returnClass();
  const auto written = cache->write(cache->allocate(code.bytes.size(), 0).value(), code,
                                    [](Symbol /*symbol*/) { return uintptr_t{1} << 40U; });
  ASSERT_FALSE(written);
  EXPECT_TRUE(written.error().ends_with("cannot reach 0x10000000000")) << written.error();
}

}  // namespace
}  // namespace jkiln::jit
