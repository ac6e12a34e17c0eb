#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "runtime/base/lock_rank.h"

// The VM's mutexes. Each has a rank, and says with clang's annotations what it guards. One may be taken in
// any thread state, but is not held across a call that takes a Thread&, which may stop for a safepoint.

#define GUARDED_BY(mutex) __attribute__((guarded_by(mutex)))
#define REQUIRES(mutex) __attribute__((requires_capability(mutex)))
// For a function that takes a mutex only sometimes, or leaves it held for another.
#define NO_LOCK_ANALYSIS __attribute__((no_thread_safety_analysis))

namespace jkiln {

class __attribute__((capability("mutex"))) Mutex {
 public:
  constexpr explicit Mutex(LockRank rank) : rank_(rank) {}

  void lock() __attribute__((acquire_capability()));
  void unlock() __attribute__((release_capability()));

  // For a lambda that its caller runs under the lock, which the analysis cannot see.
  void assertHeld() const __attribute__((assert_capability()));

  // In the checked build, ends the process if the thread holds a mutex that a stopped world may need.
  static void assertMayStopForSafepoint();

  // How often the global mutex of that rank has been taken. Zero for a rank that has many.
  static uint64_t acquisitionsOf(LockRank rank);

 private:
  friend class ConditionVariable;

  std::mutex mutex_;
  const LockRank rank_;
};

class __attribute__((scoped_lockable)) MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) __attribute__((acquire_capability(mutex))) : mutex_(mutex) {
    mutex.lock();
  }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() __attribute__((release_capability())) { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

// A wait may end for no reason.
class ConditionVariable {
 public:
  void wait(Mutex& mutex) REQUIRES(mutex);
  void waitFor(Mutex& mutex, std::chrono::nanoseconds time) REQUIRES(mutex);
  void notifyOne() { condition_.notify_one(); }
  void notifyAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};

}  // namespace jkiln
