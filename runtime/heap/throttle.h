#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace jkiln {

// Slows the threads that allocate, each in proportion to what it takes, while the marker is behind.
class Throttle {
 public:
  // Zero lifts it.
  void setRate(double nanosPerByte) { nanosPerByte_.store(nanosPerByte, std::memory_order_relaxed); }
  bool isOn() const { return nanosPerByte_.load(std::memory_order_relaxed) != 0; }

  // How long the caller is to sleep before it takes so much: nothing, or a brief time.
  int64_t delayFor(size_t bytes, int64_t nowNanos);
  // The sum of the delays since this was last asked.
  int64_t takeDelayNanos() { return delayNanos_.exchange(0); }

 private:
  std::atomic<double> nanosPerByte_ = 0;
  std::atomic<int64_t> nextTurnNanos_ = 0;  // When all that has been taken is paid for.
  std::atomic<int64_t> delayNanos_ = 0;
};

}  // namespace jkiln
