#include "runtime/heap/work_stealing.h"

#include <vector>

#include <gtest/gtest.h>

#include "runtime/heap/workers.h"

namespace jkiln {
namespace {

// Walks a tree in which node n has the children from n * width + 1 on, and counts the visits of each.
std::vector<uint8_t> walkTree(size_t nodeCount, size_t width, unsigned workerCount) {
  std::vector<uint8_t> visits(nodeCount);
  WorkerPool pool;
  WorkStealing work(workerCount);
  work.dequeOf(0).push(0);
  Workers(pool, workerCount).run([&](unsigned worker) {
    if (worker != 0 && !work.tryJoin()) return;
    WorkDeque& deque = work.dequeOf(worker);
    do {
      while (!deque.empty()) {
        const uintptr_t node = deque.pop();
        ++visits[node];
        for (size_t child = node * width + 1; child <= (node + 1) * width && child < nodeCount; ++child) {
          deque.push(child);
        }
        deque.offer();
      }
    } while (deque.refill());
  });
  return visits;
}

TEST(WorkStealing, EachItemIsTakenOnceWhateverTheShapeOfTheWork) {
  constexpr size_t kNodes = 200'000;
  for (const size_t width : {1, 2, 50, 30'000}) {
    for (const unsigned workerCount : {1, 3, 32}) {
      EXPECT_EQ(std::ranges::count(walkTree(kNodes, width, workerCount), 1), kNodes)
          << width << " wide, " << workerCount << " workers";
    }
  }
}

TEST(WorkStealing, AThiefGetsTheOldestItems) {
  WorkStealing work(2);
  for (uintptr_t item = 1; item <= 4; ++item) {
    work.dequeOf(0).push(item);
  }
  work.dequeOf(0).offer();
  ASSERT_TRUE(work.tryJoin());
  ASSERT_TRUE(work.dequeOf(1).refill());
  EXPECT_EQ(work.dequeOf(1).pop(), 1U);
  EXPECT_EQ(work.dequeOf(0).pop(), 4U);
}

}  // namespace
}  // namespace jkiln
