#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "runtime/threads/thread_list.h"

// The two ways to act on other threads. Both hold them in the Native state, from their next poll on.

namespace jkiln {

// While one lives, every other thread is in the Native state and stays there: a safepoint. The constructor
// may itself wait out another thread's.
class StoppedWorld : public ThreadListLock {
 public:
  // `purpose` is a literal, which names the safepoint in logs.
  explicit StoppedWorld(Thread& requester, std::string_view purpose = "Inspection");
  ~StoppedWorld();

  std::string_view purpose() const { return purpose_; }
  // When it was requested, on the monotonic clock.
  int64_t startNanos() const { return startNanos_; }
  // From then until the last thread had stopped.
  int64_t stoppingNanos() const { return stoppingNanos_; }

  // Whether the thread has stopped the others, so that none of them will ever release what it holds.
  static bool isHeldBy(const Thread& thread) { return the<ThreadList>().worldStopper_ == &thread; }

 private:
  const std::string_view purpose_;
  const int64_t startNanos_;
  int64_t stoppingNanos_ = 0;
  const bool wasStopped_;
};

// Calls `operation` for each target, on the calling thread, while that target is held. Each goes on as soon
// as its turn is over, and other threads are not disturbed. The operation may read and change the target's
// frames and fields, but must not collect or wait. The caller may be among the targets.
void handshake(const ThreadListLock& list, std::span<Thread* const> targets,
               const std::function<void(Thread& target)>& operation);

inline void handshake(const ThreadListLock& list, Thread& target,
                      const std::function<void(Thread& target)>& operation) {
  handshake(list, std::array{&target}, operation);
}

}  // namespace jkiln
