#include "runtime/base/mutex.h"

#include <gtest/gtest.h>

#include "runtime/base/check.h"

namespace jkiln {
namespace {

void takeInTurn(LockRank firstRank, LockRank secondRank) {
  Mutex first(firstRank);
  Mutex second(secondRank);
  const MutexLock outer(first);
  const MutexLock inner(second);
}

TEST(Mutex, CountsTheAcquisitionsOfAGlobalOneOnly) {
  const uint64_t before = Mutex::acquisitionsOf(LockRank::Unblocker);
  takeInTurn(LockRank::Unblocker, LockRank::InternShard);
  EXPECT_EQ(Mutex::acquisitionsOf(LockRank::Unblocker), before + 1);
  EXPECT_EQ(Mutex::acquisitionsOf(LockRank::InternShard), 0U);
}

#ifdef JKILN_CHECKED
TEST(Mutex, TakingOneAgainstTheOrderEndsTheProcess) {
  EXPECT_DEATH(takeInTurn(LockRank::Arena, LockRank::Dictionary), "dictionary is taken after arena");
  EXPECT_DEATH(takeInTurn(LockRank::Loader, LockRank::Loader), "loader is taken after loader");
}

TEST(Mutex, HoldingOneWhereTheThreadMayStopEndsTheProcess) {
  Mutex mutex(LockRank::Dictionary);
  const MutexLock lock(mutex);
  EXPECT_DEATH(Mutex::assertMayStopForSafepoint(), "dictionary is held where");
}
#endif

}  // namespace
}  // namespace jkiln
