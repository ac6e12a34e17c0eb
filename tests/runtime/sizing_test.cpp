#include "runtime/heap/sizing.h"

#include <gtest/gtest.h>

#include "runtime/heap/throttle.h"

namespace jkiln {
namespace {

constexpr int64_t kMilli = 1'000'000;
constexpr int64_t kSecond = 1000 * kMilli;

// A program of which a fixed share survives, at a nanosecond for each byte that it allocates or that is
// copied.
void runFor(EdenSizing& eden, int collectionCount, double survivingShare) {
  for (int count = 0; count < collectionCount; ++count) {
    const size_t bytes = eden.wantedBytes();
    const auto copiedBytes = static_cast<size_t>(static_cast<double>(bytes) * survivingShare);
    eden.note({.edenBytes = bytes,
               .promotedBytes = copiedBytes,
               .pauseNanos = static_cast<int64_t>(copiedBytes),
               .workNanos = static_cast<int64_t>(copiedBytes),
               .mutatorNanos = static_cast<int64_t>(bytes)},
              0);
  }
}

TEST(EdenSizingTest, GrowsWhilePausesAreCostlyAndThenShrinks) {
  EdenSizing eden({.maxBytes = 4 * kGiB});
  const size_t first = eden.wantedBytes();
  runFor(eden, 10, 0.1);
  EXPECT_GT(eden.wantedBytes(), first);
  runFor(eden, 100, 0.0001);
  EXPECT_EQ(eden.wantedBytes(), first);
}

TEST(EdenSizingTest, OnceSettledItIgnoresOneSlowPauseButNotASeries) {
  EdenSizing eden({.maxBytes = 4 * kGiB});
  const size_t first = eden.wantedBytes();
  runFor(eden, 100, 0.01);
  runFor(eden, 1, 0.3);
  EXPECT_EQ(eden.wantedBytes(), first);
  runFor(eden, 7, 0.05);
  EXPECT_EQ(eden.wantedBytes(), 2 * first);
}

TEST(EdenSizingTest, ASteadyProgramThatCrossesTheLineGrowsItALittle) {
  EdenSizing eden({.maxBytes = 4 * kGiB});
  const size_t first = eden.wantedBytes();
  runFor(eden, 1000, 0.019);
  runFor(eden, 1000, 0.022);
  EXPECT_GT(eden.wantedBytes(), first);
  EXPECT_LT(eden.wantedBytes(), first + first / 8);
}

TEST(EdenSizingTest, ASteadyProgramThatChangesItsWaysGrowsItSoon) {
  EdenSizing eden({.maxBytes = 4 * kGiB});
  const size_t first = eden.wantedBytes();
  runFor(eden, 1000, 0.01);
  runFor(eden, 16, 0.3);
  EXPECT_GE(eden.wantedBytes(), 2 * first);
}

TEST(EdenSizingTest, TheGoalBoundsIt) {
  for (const uint32_t goalMillis : {10, 50, 200}) {
    EdenSizing eden({.maxBytes = 16 * kGiB, .initialBytes = 16 * kGiB, .pauseGoalMillis = goalMillis});
    runFor(eden, 50, 0.5);
    const auto pauseMillis = static_cast<double>(eden.wantedBytes()) / 2 / kMilli;
    EXPECT_LT(pauseMillis, goalMillis * 0.5);
    EXPECT_GT(pauseMillis, goalMillis * 0.25);
  }
  EdenSizing unbounded({.maxBytes = 16 * kGiB, .pauseGoalMillis = 0});
  runFor(unbounded, 50, 0.5);
  EXPECT_EQ(unbounded.wantedBytes(), kGiB);
}

TEST(EdenSizingTest, APauseThatIsLongForAnotherReasonDoesNotShrinkIt) {
  EdenSizing eden({.maxBytes = 4 * kGiB});
  const size_t first = eden.wantedBytes();
  eden.note({.edenBytes = first, .promotedBytes = kKiB, .pauseNanos = kSecond, .mutatorNanos = kSecond}, 0);
  EXPECT_GE(eden.wantedBytes(), first);
}

TEST(EdenSizingTest, PausesThatWaitForAProcessorDoNotGrowIt) {
  EdenSizing eden({.maxBytes = 4 * kGiB});
  const size_t first = eden.wantedBytes();
  for (int count = 0; count < 20; ++count) {
    eden.note(
        {.edenBytes = first, .pauseNanos = 5 * kMilli, .workNanos = kMilli / 10, .mutatorNanos = 20 * kMilli},
        0);
  }
  EXPECT_EQ(eden.wantedBytes(), first);
}

HeapUse holding(size_t oldBytes) {
  return {.oldBytes = oldBytes, .oldFootprintBytes = oldBytes, .oldAllocatedBytes = oldBytes};
}

TEST(SizingTest, AnOldSpaceThatFillsSlowlyIsCollectedOnceThatIsCheap) {
  Sizing sizing({.maxBytes = 8 * kGiB});
  sizing.noteMarking({20 * kMiB, 20 * kMiB, kSecond / 50});
  EXPECT_FALSE(sizing.wantsCycle(holding(30 * kMiB)));
  sizing.noteYoungCollection({.edenBytes = 16 * kMiB, .mutatorNanos = 60 * kSecond}, {});
  EXPECT_TRUE(sizing.wantsCycle(holding(30 * kMiB)));
  EXPECT_FALSE(sizing.wantsCycle(holding(21 * kMiB)));
}

// Marking takes two seconds, in which 200 MiB are promoted.
Sizing promotingSteadily() {
  Sizing sizing({.maxBytes = 4 * kGiB});
  sizing.noteMarking({4 * kGiB, 3 * kGiB, 2 * kSecond});
  for (size_t count = 1; count <= 20; ++count) {
    sizing.noteYoungCollection(
        {.edenBytes = 16 * kMiB, .promotedBytes = 4 * kMiB, .mutatorNanos = 40 * kMilli},
        {.oldAllocatedBytes = count * 4 * kMiB});
  }
  return sizing;
}

TEST(SizingTest, ACycleBeginsInTimeToEndBeforeTheHeapIsFull) {
  const Sizing sizing = promotingSteadily();
  EXPECT_FALSE(sizing.wantsCycle(holding(3500 * kMiB)));
  EXPECT_TRUE(sizing.wantsCycle(holding(3800 * kMiB)));
}

TEST(SizingTest, AllocationSlowsAsTheRoomRunsOut) {
  const Sizing sizing = promotingSteadily();
  const auto rateAt = [&](size_t oldMiB) {
    return sizing.nanosPerAllocatedByte(holding(oldMiB * kMiB), kGiB, kSecond);
  };
  EXPECT_EQ(rateAt(3300), 0);
  EXPECT_GT(rateAt(3900), 0);
  EXPECT_GT(rateAt(4000), 2 * rateAt(3900));
  EXPECT_FALSE(sizing.isExhausted(holding(4000 * kMiB)));
  EXPECT_TRUE(sizing.isExhausted(holding(4090 * kMiB)));
}

TEST(SizingTest, ASmallHeapCanBeAlmostFilled) {
  const Sizing sizing({.maxBytes = 24 * kMiB});
  EXPECT_TRUE(sizing.leavesRoom(23 * kMiB));
  EXPECT_FALSE(sizing.leavesRoom(24 * kMiB));
  for (size_t old = 0; old < 24 * kMiB; old += 100 * kKiB) {
    EXPECT_GT(sizing.edenBytes(holding(old)), 0U);
    EXPECT_LE(old + sizing.edenBytes(holding(old)), 24 * kMiB);
  }
}

TEST(SizingTest, ACrampedEdenLeadsToACycle) {
  Sizing sizing({.maxBytes = 100 * kMiB});
  sizing.noteMarking({99 * kMiB, 99 * kMiB, 1000});
  EXPECT_FALSE(sizing.wantsCycle(holding(99 * kMiB)));
  for (int count = 0; count < 100; ++count) {
    sizing.noteYoungCollection({.edenBytes = kMiB / 2, .pauseNanos = 100, .mutatorNanos = 100}, {});
  }
  EXPECT_TRUE(sizing.wantsCycle(holding(99 * kMiB)));
}

TEST(ThrottleTest, ManyBriefSleepsAddUpToTheRate) {
  Throttle throttle;
  throttle.setRate(2);
  int64_t nowNanos = kSecond;
  for (int count = 0; count < 10'000; ++count) {
    const int64_t delay = throttle.delayFor(16'000, nowNanos);
    ASSERT_LT(delay, kMilli);
    nowNanos += delay;
  }
  EXPECT_NEAR(nowNanos - kSecond, 320 * kMilli, 5 * kMilli);
}

}  // namespace
}  // namespace jkiln
