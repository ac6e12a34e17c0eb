#include "runtime/threads/stopping.h"

#include "runtime/threads/thread_control.h"
#include "tests/runtime/with_threads.h"

namespace jkiln {
namespace {

class Stopping : public test::WithThreads {};

TEST_F(Stopping, NoOtherThreadRunsWhileTheWorldIsStopped) {
  std::atomic<int> running = 0;
  runThreads(6, [&](Thread& thread, int index) {
    for (int round = 0; round < 100'000; ++round) {
      ++running;
      pauseProcessor(1);
      --running;
      if (round % 500 == index) {
        const StoppedWorld world(thread);
        ASSERT_EQ(running, 0);
      } else if (index % 2 == 0) {
        poll(thread);
      } else {
        const NativeScope scope(thread);
      }
    }
  });
}

// Each target counts without synchronization, so a handshake that did not hold it would lose some counts.
TEST_F(Stopping, AHandshakeHoldsItsTargetWhileOthersStopTheWorld) {
  constexpr int kThreads = 5;
  constexpr int kRounds = 20'000;
  constexpr int kRoundsBetweenRequests = 100;
  std::array<std::atomic<Thread*>, kThreads> all{};
  std::array<int, kThreads> counts{};
  std::array<int, kThreads> handshakes{};
  runThreads(kThreads, [&](Thread& thread, int index) {
    all[index] = &thread;
    for (int round = 0; round < kRounds; ++round) {
      ++counts[index];
      if (round % kRoundsBetweenRequests != 0) {
        poll(thread);
      } else if (index == 0) {
        const StoppedWorld world(thread);
      } else {
        const int other = (index + 1) % kThreads;
        const ThreadListLock list(thread);
        if (std::ranges::count(list.threads(), all[other].load()) == 0) continue;
        handshake(list, *all[other], [&](const Thread& /*target*/) { ++counts[other]; });
        ++handshakes[other];
      }
    }
  });
  for (int index = 0; index < kThreads; ++index) {
    EXPECT_EQ(counts[index], kRounds + handshakes[index]);
  }
}

// The third thread never polls, so a stop of the world would wait for it for ever.
TEST_F(Stopping, AHandshakeDisturbsNoOtherThread) {
  std::atomic<Thread*> target = nullptr;
  std::atomic<bool> isBystanderRunning = false;
  std::atomic<bool> isDone = false;
  runThreads(3, [&](Thread& thread, int index) {
    if (index == 0) {
      while (target == nullptr || !isBystanderRunning) {
        std::this_thread::yield();
      }
      handshake(ThreadListLock(thread), *target, [&](const Thread& held) { EXPECT_EQ(&held, target); });
      isDone = true;
    } else if (index == 1) {
      for (target = &thread; !isDone;) {
        poll(thread);
      }
    } else {
      for (isBystanderRunning = true; !isDone;) {
        ASSERT_FALSE(thread.needsAttention());
      }
    }
  });
}

TEST(Permit, HoldsOnePermitAtMost) {
  Permit permit;
  permit.give();
  permit.give();
  EXPECT_TRUE(permit.take(Deadline()));
  EXPECT_FALSE(permit.take(Deadline::afterNanos(1000)));
  EXPECT_FALSE(Deadline::afterMillis(INT64_MAX).hasPassed());
  EXPECT_TRUE(Deadline::atEpochMillis(-1).hasPassed());
}

}  // namespace
}  // namespace jkiln
