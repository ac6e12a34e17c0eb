#include "runtime/threads/threads.h"

#include <latch>
#include <thread>

#include <gtest/gtest.h>

#include "runtime/support/options.h"
#include "runtime/threads/deadlocks.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/thread_list.h"

namespace jkiln {
namespace {

// Monitors use nothing of an object but its header, so these tests need no heap.
class BareObject {
 public:
  Object* get() const { return object_; }
  Handle handle() const { return Handle(&object_); }
  uint32_t tag() const { return object_->status() & status::kTagMask; }

 private:
  uint64_t header_ = 0;
  Object* object_ = reinterpret_cast<Object*>(&header_);
};

// Runs `body(thread, index)` in the Java state on each of `count` new threads, and waits for them.
void runThreads(int count, const std::function<void(Thread&, int)>& body) {
  std::latch attached(count);  // It must outlive the threads.
  std::vector<std::jthread> threads(count);
  for (int index = 0; index < count; ++index) {
    threads[index] = std::jthread([&, index] {
      Thread& thread = *attachThread();
      attached.arrive_and_wait();
      {
        const JavaScope scope(thread);
        body(thread, index);
      }
      destroyThread(thread);
    });
  }
}

void poll(Thread& thread) {
  if (thread.needsAttention()) EXPECT_FALSE(thread.attend().threw());
}

void deflate(Thread& thread) {
  const StoppedWorld world(thread);
  deflateIdleMonitors();
}

TEST(Monitors, DeepEntryInflatesAndIdlenessDeflates) {
  BareObject object;
  runThreads(1, [&](Thread& thread, int) {
    for (int depth = 1; depth <= 100; ++depth) {
      ASSERT_TRUE(tryEnterMonitor(thread, object.get()));
      EXPECT_EQ(object.tag(), depth <= 64 ? status::kThinLock : status::kMonitor);
    }
    deflate(thread);
    for (int depth = 100; depth > 0; --depth) {
      ASSERT_TRUE(exitMonitor(thread, object.get()));
    }
    EXPECT_FALSE(exitMonitor(thread, object.get()));
    deflate(thread);
    EXPECT_EQ(object.get()->status(), 0U);
  });
}

TEST(Monitors, HashTakenUnderALockSurvivesDeflation) {
  BareObject object;
  runThreads(1, [&](Thread& thread, int) {
    ASSERT_TRUE(tryThinEnter(thread, object.get()));
    const int32_t hash = identityHash(thread, object.get());
    EXPECT_EQ(monitorOwner(StoppedWorld(thread), object.get()), &thread);
    ASSERT_TRUE(exitMonitor(thread, object.get()));
    deflate(thread);
    EXPECT_EQ(object.tag(), status::kHashed);
    EXPECT_EQ(identityHash(thread, object.get()), hash);
  });
}

TEST(Monitors, ExcludeWhileOthersHashAndDeflate) {
  constexpr int kThreads = 6;
  constexpr int kRounds = 50'000;
  BareObject object;
  int counter = 0;
  std::atomic<int32_t> firstHash = 0;
  runThreads(kThreads, [&](Thread& thread, int) {
    for (int round = 0; round < kRounds; ++round) {
      if (round % 1000 == 0) deflate(thread);
      if (round % 1000 == 999) {
        const int32_t hash = identityHash(thread, object.get());
        const int32_t earlier = firstHash.exchange(hash);
        EXPECT_TRUE(earlier == 0 || earlier == hash);
      }
      const MonitorScope lock(thread, object.handle());
      const int seen = counter;
      poll(thread);
      counter = seen + 1;
    }
  });
  runThreads(1, [](Thread& thread, int) { deflate(thread); });
  EXPECT_EQ(counter, kThreads * kRounds);
}

TEST(Monitors, NotifyAllReachesEveryWaiterDespiteTimeouts) {
  constexpr int kThreads = 5;
  constexpr int kTurns = 5000;
  BareObject object;
  int turn = 0;
  runThreads(kThreads, [&](Thread& thread, int index) {
    for (int mine = index; mine < kTurns; mine += kThreads) {
      const MonitorScope lock(thread, object.handle());
      while (turn != mine) {
        ASSERT_FALSE(waitOnMonitor(thread, object.handle(), /*millis=*/index % 2).threw());
      }
      ++turn;
      ASSERT_FALSE(notifyMonitor(thread, object.handle(), /*all=*/true).threw());
    }
    deflate(thread);
  });
  EXPECT_EQ(turn, kTurns);
}

TEST(Safepoints, NoOtherThreadRunsWhileTheWorldIsStopped) {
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
