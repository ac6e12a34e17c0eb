#include "runtime/heap/throttle.h"

#include <algorithm>

namespace jkiln {
namespace {

// A shorter sleep would be mostly the system's overhead.
constexpr int64_t kShortestSleepNanos = 200'000;
constexpr int64_t kLongestSleepNanos = 2'000'000;

}  // namespace

int64_t Throttle::delayFor(size_t bytes, int64_t nowNanos) {
  const auto costNanos =
      static_cast<int64_t>(static_cast<double>(bytes) * nanosPerByte_.load(std::memory_order_relaxed));
  int64_t earlier = nextTurnNanos_.load(std::memory_order_relaxed);
  int64_t turn = 0;
  do {
    turn =
        std::min(std::max(earlier, nowNanos - kLongestSleepNanos) + costNanos, nowNanos + kLongestSleepNanos);
  } while (!nextTurnNanos_.compare_exchange_weak(earlier, turn, std::memory_order_relaxed));
  if (turn - nowNanos < kShortestSleepNanos) return 0;
  delayNanos_ += turn - nowNanos;
  return turn - nowNanos;
}

}  // namespace jkiln
