#include "runtime/base/slot_pool.h"

#include <set>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace jkiln {
namespace {

constexpr LockRank kRank = LockRank::StrongSlotBlocks;

std::set<uint32_t> takenOf(const SlotPool& pool) {
  std::set<uint32_t> taken;
  for (size_t part = 0; part < pool.partCount(); ++part) {
    pool.forEachTaken(part, [&](uint32_t index) { EXPECT_TRUE(taken.insert(index).second); });
  }
  return taken;
}

TEST(SlotPool, FindsASlotByItsAddressInEverySegment) {
  SlotPool pool(sizeof(uint64_t), kRank);
  SlotPool::Cursor cursor = 0;
  std::set<uint32_t> taken;
  for (int count = 0; count < 250'000; ++count) {
    const uint32_t index = pool.take(cursor);
    ASSERT_TRUE(taken.insert(index).second);
    ASSERT_EQ(pool.indexOf(pool.at<uint64_t>(index)), index);
  }
  EXPECT_EQ(takenOf(pool), taken);
  EXPECT_EQ(pool.indexOf(&cursor), std::nullopt);
  EXPECT_TRUE(pool.release(*taken.begin()));
  EXPECT_FALSE(pool.release(*taken.begin()));
}

TEST(SlotPool, UsesReleasedSlotsAgain) {
  SlotPool pool(sizeof(uint64_t), kRank);
  SlotPool::Cursor cursor = 0;
  for (int round = 0; round < 100; ++round) {
    std::vector<uint32_t> taken(10'000);
    std::ranges::generate(taken, [&] { return pool.take(cursor); });
    for (const uint32_t index : taken) {
      ASSERT_LT(index, 50'000U);
      pool.release(index);
    }
  }
}

TEST(SlotPool, ThreadsNeverShareASlotAndSeldomLock) {
  constexpr int kThreads = 16;
  constexpr int kRounds = 200;
  constexpr int kHeld = 100;
  SlotPool pool(sizeof(int), kRank);
  const uint64_t locksBefore = Mutex::acquisitionsOf(kRank);
  const auto work = [&](int owner) {
    SlotPool::Cursor cursor = 0;
    std::vector<uint32_t> held(kHeld);
    for (int round = 0; round < kRounds; ++round) {
      for (uint32_t& index : held) {
        index = pool.take(cursor);
        *pool.at<int>(index) = owner;
      }
      for (const uint32_t index : held) {
        ASSERT_EQ(*pool.at<int>(index), owner);
        ASSERT_TRUE(pool.release(index));
      }
    }
  };
  {
    std::vector<std::jthread> threads(kThreads);
    for (int owner = 0; owner < kThreads; ++owner) {
      threads[owner] = std::jthread(work, owner);
    }
  }
  EXPECT_TRUE(takenOf(pool).empty());
  EXPECT_LT(Mutex::acquisitionsOf(kRank) - locksBefore, kThreads * kRounds * kHeld / 16U);
}

}  // namespace
}  // namespace jkiln
