#pragma once

#include <atomic>
#include <cstdint>

// The means of waiting that everything else here is built from. None of it knows of safepoints.
namespace jkiln {

// When a wait gives up.
struct Deadline {
  static constexpr int64_t kNever = INT64_MAX;

  int64_t nanos = kNever;
  bool isWallClock = false;
  int64_t requestedNanos = 0;  // How long the wait was to last, unless it is on the wall clock.

  static Deadline afterNanos(int64_t nanos);
  static Deadline afterMillis(int64_t millis);
  static Deadline atEpochMillis(int64_t millis);

  bool hasPassed() const;
};

// Sleeps while the 32-bit `word` holds `expected`. It may return early.
void futexWait(const void* word, uint32_t expected, Deadline deadline = {});
void futexWake(const void* word, int threadCount = INT32_MAX);

// Tells the processor that the caller is spinning. Each takes some tens of nanoseconds.
void pauseProcessor(unsigned times);

// A semaphore with one permit at most, and one thread that takes it.
class Permit {
 public:
  void give();
  bool tryTake() { return state_.load() == kAvailable && state_.exchange(kEmpty) == kAvailable; }
  // False if the deadline came first.
  bool take(Deadline deadline);

 private:
  static constexpr uint32_t kEmpty = 0;
  static constexpr uint32_t kAvailable = 1;
  static constexpr uint32_t kAwaited = 2;

  std::atomic<uint32_t> state_ = kEmpty;
};

}  // namespace jkiln
