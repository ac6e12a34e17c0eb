#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "runtime/threads/thread.h"

// The set of threads, and safepoints.
//
// Locks: a plain std::mutex may be taken in any state, but is never held across a call that takes a Thread&.
// A thread that may wait for long does so in a NativeScope, or on a Java monitor.
namespace jkiln {

struct ThreadOptions;

// Makes the calling OS thread the first Thread, in the Java state and as yet without a java.lang.Thread.
Thread& startThreads(const ThreadOptions& options);
// Runs `body` on a new daemon thread that Java code cannot see. It starts in the Native state.
[[nodiscard]] bool startVmThread(std::string_view name, size_t stackBytes, std::function<void(Thread&)> body);

// While one lives, every other thread is in the Native state and stays there. The constructor may itself wait
// out another thread's safepoint.
class StoppedWorld {
 public:
  explicit StoppedWorld(Thread& requester);
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
  ~StoppedWorld();

  // The requester too.
  std::span<Thread* const> threads() const { return threads_; }
  // From the request until the last thread had stopped.
  int64_t stoppingNanos() const { return stoppingNanos_; }

  // Whether the thread has stopped the others, so that none of them will ever release what it holds.
  static bool isHeldBy(const Thread& thread);

 private:
  std::span<Thread* const> threads_;
  int64_t stoppingNanos_ = 0;
  const bool isNested_;
};

// All that one thread holds: its own fields, its Locals, its JNI references and its frames.
void visitThreadRoots(Thread& thread, RootVisitor& visitor);

}  // namespace jkiln
