#include "runtime/base/mutex.h"

#include <array>
#include <atomic>
#include <bit>
#include <utility>

#include "runtime/base/check.h"

namespace jkiln {
namespace {

static_assert(kLockRankCount <= 64);

uint64_t bitOf(LockRank rank) { return uint64_t{1} << std::to_underlying(rank); }

// By this thread. Only the checked build keeps it.
uint64_t& heldRanks() {
  thread_local uint64_t ranks = 0;
  return ranks;
}

std::string_view nameOfLastHeld() {
  return infoOf(static_cast<LockRank>(std::bit_width(heldRanks()) - 1)).name;
}

std::atomic<uint64_t>& acquisitions(LockRank rank) {
  struct alignas(64) Count {
    std::atomic<uint64_t> value;
  };
  static constinit std::array<Count, kLockRankCount> counts{};
  return counts[std::to_underlying(rank)].value;
}

}  // namespace

void Mutex::lock() NO_LOCK_ANALYSIS {
  if constexpr (kChecked) {
    if (heldRanks() >= bitOf(rank_))
      fatal("the mutex {} is taken after {}", infoOf(rank_).name, nameOfLastHeld());
    heldRanks() |= bitOf(rank_);
  }
  mutex_.lock();
  if (!infoOf(rank_).isGlobal) return;
  // The mutex itself guards its count, which is atomic only for readers.
  std::atomic<uint64_t>& count = acquisitions(rank_);
  count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

void Mutex::unlock() NO_LOCK_ANALYSIS {
  if constexpr (kChecked) heldRanks() &= ~bitOf(rank_);
  mutex_.unlock();
}

void Mutex::assertHeld() const { JKILN_ASSERT((heldRanks() & bitOf(rank_)) != 0); }

void Mutex::assertMayStopForSafepoint() {
  if (kChecked && heldRanks() >= bitOf(LockRank::ThreadList) << 1)
    fatal("the mutex {} is held where the thread may stop for a safepoint", nameOfLastHeld());
}

uint64_t Mutex::acquisitionsOf(LockRank rank) { return acquisitions(rank).load(std::memory_order_relaxed); }

void ConditionVariable::wait(Mutex& mutex) {
  std::unique_lock lock(mutex.mutex_, std::adopt_lock);
  condition_.wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions): the caller has the loop.
  lock.release();
}

void ConditionVariable::waitFor(Mutex& mutex, std::chrono::nanoseconds time) {
  std::unique_lock lock(mutex.mutex_, std::adopt_lock);
  condition_.wait_for(lock, time);  // NOLINT(bugprone-spuriously-wake-up-functions): the caller has the loop.
  lock.release();
}

}  // namespace jkiln
