#pragma once

#include <functional>
#include <latch>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "runtime/core/execution/polling.h"
#include "runtime/threads/thread_life.h"
#include "tests/support/parts.h"

namespace jkiln::test {

class WithThreads : public testing::Test {
 protected:
  static void SetUpTestSuite() { makeLowParts(); }

  // Runs `body(thread, index)` in the Java state on each of `count` new threads, and waits for them.
  static void runThreads(int count, const std::function<void(Thread&, int)>& body) {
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

  static void poll(Thread& thread) {
    if (thread.needsAttention()) EXPECT_FALSE(attend(thread).threw());
  }

  HeapParts parts;
};

}  // namespace jkiln::test
