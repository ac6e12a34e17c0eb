#include "runtime/base/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "runtime/base/os.h"

namespace jkiln {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kNanosPerSecond = 1'000'000'000;

// About the cost of the two system calls that a hand-over between running threads then saves.
constexpr unsigned kPermitSpins = 16;
constexpr unsigned kPausesPerSpin = 4;

int64_t millisToNanos(int64_t millis) {
  return std::clamp<int64_t>(millis, 0, Deadline::kNever / kNanosPerMilli) * kNanosPerMilli;
}

}  // namespace

Deadline Deadline::afterNanos(int64_t nanos) {
  const int64_t now = os::monotonicNanos();
  return {.nanos = now + std::clamp<int64_t>(nanos, 0, kNever - now), .requestedNanos = nanos};
}

Deadline Deadline::afterMillis(int64_t millis) { return afterNanos(millisToNanos(millis)); }

Deadline Deadline::atEpochMillis(int64_t millis) {
  return {.nanos = millisToNanos(millis), .isWallClock = true};
}

bool Deadline::hasPassed() const {
  if (nanos == kNever) return false;
  timespec now{};
  clock_gettime(isWallClock ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now);
  return now.tv_sec * kNanosPerSecond + now.tv_nsec >= nanos;
}

void futexWait(const void* word, uint32_t expected, Deadline deadline) {
  const timespec time{.tv_sec = deadline.nanos / kNanosPerSecond,
                      .tv_nsec = deadline.nanos % kNanosPerSecond};
  // Only the bitset form takes an absolute time.
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE | (deadline.isWallClock ? FUTEX_CLOCK_REALTIME : 0),
          expected, deadline.nanos == Deadline::kNever ? nullptr : &time, nullptr, FUTEX_BITSET_MATCH_ANY);
}

void futexWake(const void* word, int threadCount) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threadCount);
}

void Permit::give() {
  if (state_.exchange(kAvailable) == kAwaited) futexWake(&state_, 1);
}

bool Permit::take(Deadline deadline) {
  for (unsigned spin = 0; spin < kPermitSpins && state_.load() == kEmpty; ++spin) {
    pauseProcessor(kPausesPerSpin);
  }
  if (uint32_t empty = kEmpty; state_.compare_exchange_strong(empty, kAwaited)) {
    while (state_.load() == kAwaited && !deadline.hasPassed()) {
      futexWait(&state_, kAwaited, deadline);
    }
  }
  return state_.exchange(kEmpty) == kAvailable;
}

}  // namespace jkiln
