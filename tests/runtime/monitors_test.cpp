
#include "runtime/core/concurrency/monitors.h"

#include <gtest/gtest.h>

#include "runtime/abi/object_layout.h"
#include "runtime/core/concurrency/deadlocks.h"
#include "runtime/core/concurrency/monitor_table.h"
#include "runtime/threads/stopping.h"
#include "tests/runtime/with_threads.h"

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

class Monitors : public test::WithThreads {
  MonitorTable table_{parts.heap.collector()};
};

void deflate(Thread& thread) {
  const StoppedWorld world(thread);
  Workers alone;
  the<MonitorTable>().deflateIdle(world, alone);
}

TEST_F(Monitors, DeepEntryInflatesAndIdlenessDeflates) {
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

TEST_F(Monitors, HashTakenUnderALockSurvivesDeflation) {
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

TEST_F(Monitors, ExcludeWhileOthersHashAndDeflate) {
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

TEST_F(Monitors, NotifyAllReachesEveryWaiterDespiteTimeouts) {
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

}  // namespace
}  // namespace jkiln
