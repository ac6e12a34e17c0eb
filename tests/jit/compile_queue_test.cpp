#include "jit/policy/compile_queue.h"

#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "jit/policy/policies.h"
#include "tests/jit/fake_method.h"

namespace jkiln::jit {
namespace {

class CompileQueueTest : public testing::Test {
 protected:
  static constexpr unsigned kMostThreads = 3;

  ~CompileQueueTest() override { queue.stop(); }

  void startThread(Lane lane) {
    const std::scoped_lock lock(threadsMutex);
    threads.emplace_back([this, lane] {
      while (const std::optional<Request> request = queue.take(lane)) {
        queue.finish([&](Scheduler& scheduler) {
          if (deferralsLeft != 0) {
            --deferralsLeft;
            return scheduler.onDeferred(*request);
          }
          static_cast<FakeMethod*>(request->method)->code[request->osrBci] = {request->level, 800};
          scheduler.onCompiled(*request, 1);
          ++compiledCount;
        });
      }
    });
  }

  Scheduler::Outcome call(FakeMethod& method, bool waits) {
    return queue.submit([&](Scheduler& scheduler) {
      ++method.counts.calls;
      return scheduler.onCall(method, waits);
    });
  }

  const std::unique_ptr<Policy> policy = std::move(createPolicy("eager").value());
  CompileQueue queue{
      Scheduler(*policy, {}, nullptr),
      {.mostThreads = {kMostThreads, kMostThreads}, .startThread = [this](Lane lane) { startThread(lane); }}};
  std::deque<FakeMethod> methods{200};
  size_t compiledCount = 0;
  std::atomic<int> deferralsLeft = 0;
  std::mutex threadsMutex;
  std::vector<std::jthread> threads;
};

TEST_F(CompileQueueTest, CompilesEachMethodOnceHoweverManyThreadsAsk) {
  {
    std::vector<std::jthread> callers(8);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (FakeMethod& method : methods) {
          queue.addProcessorTime(100);
          const Scheduler::Outcome outcome = call(method, /*waits=*/true);
          if (outcome.request) queue.await(*outcome.request);
        }
      });
    }
  }
  queue.drain();
  EXPECT_EQ(compiledCount, methods.size());
  EXPECT_LE(threads.size(), kMostThreads);
}

TEST_F(CompileQueueTest, StartsNoThreadBeforeThereIsWork) {
  queue.drain();
  EXPECT_TRUE(threads.empty());
  queue.await(call(methods[0], /*waits=*/true).request.value());
  EXPECT_EQ(threads.size(), 1U);
  EXPECT_EQ(compiledCount, 1U);
}

TEST_F(CompileQueueTest, ALaneIsEmptyOnceItsLastRequestIsTaken) {
  CompileQueue unstaffed{Scheduler(*policy, {}, nullptr), {.mostThreads = {0, 0}}};
  ++methods[0].counts.calls;
  const Scheduler::Outcome outcome = unstaffed.submit(
      [&](Scheduler& scheduler) { return scheduler.onCall(methods[0], /*isAwaited=*/true); });
  const Lane lane = laneOf(outcome.request.value().level);
  EXPECT_FALSE(unstaffed.isEmpty(lane));
  EXPECT_TRUE(unstaffed.take(lane).has_value());
  EXPECT_TRUE(unstaffed.isEmpty(lane));
}

TEST_F(CompileQueueTest, ADeferredRequestComesBackByItself) {
  deferralsLeft = 2;
  queue.await(call(methods[0], /*waits=*/true).request.value());
  EXPECT_EQ(deferralsLeft, 0);
  EXPECT_EQ(compiledCount, 1U);
}

TEST_F(CompileQueueTest, DrainingEndsWhenADeferredRequestIsDropped) {
  deferralsLeft = 1'000'000;
  queue.withScheduler([](Scheduler& scheduler) { scheduler.keepColdRequests(); });
  const Lane lane = laneOf(call(methods[0], /*waits=*/false).request.value().level);
  const std::jthread dropper([&] {
    for (bool isDropped = false; !isDropped; std::this_thread::yield()) {
      queue.withScheduler([&](Scheduler& scheduler) {
        const std::vector<Request> queued = scheduler.queuedRequests(lane);
        isDropped = !queued.empty() && queued.front().wasDeferred;
        if (isDropped)
          scheduler.dropRequests([](const MethodHistory& /*method*/) { return true; }, "unloading");
      });
    }
  });
  queue.drain();
  EXPECT_EQ(compiledCount, 0U);
}

}  // namespace
}  // namespace jkiln::jit
