#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/threads/lock_words.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {

class StoppedWorld;

// For a layer above that keeps something for each thread.
class ThreadObserver {
 public:
  // Before it is listed, and after it no longer is.
  virtual void threadCreated(Thread& /*thread*/) {}
  virtual void threadDestroyed(Thread& /*thread*/) {}
  // On the OS thread that is about to run Java code. A thread of the VM's own does not come here.
  virtual void threadStarted(Thread& /*thread*/) {}
  // In the Java state, on whichever OS thread destroys it.
  virtual void threadEnding(Thread& /*thread*/) {}
  // At the end of a safepoint. The threads run again, but the next one cannot begin yet.
  virtual void worldResumed(const StoppedWorld& /*world*/) {}

 protected:
  ~ThreadObserver() = default;
};

// All threads. Only the holder of a ThreadListLock sees them.
class ThreadList : public Part<ThreadList> {
 public:
  // Before there is any thread.
  void addObserver(ThreadObserver& observer) { observers_.push_back(&observer); }
  std::span<ThreadObserver* const> observers() const { return observers_; }

  // For thread_life.cpp. They may wait for a safepoint. A ThreadControl is never freed, only used again.
  ThreadControl& takeControl();
  void add(Thread& thread);
  void remove(Thread& thread);

  LockWords lockWords;
  std::atomic<bool> isStoppedForGood = false;  // The VM has shut down.

 private:
  friend class StoppedWorld;
  friend class Thread;
  friend class ThreadListLock;

  std::vector<ThreadObserver*> observers_;

  // ThreadListLock takes it, and guards the next two.
  Mutex mutex_{LockRank::ThreadList};
  std::vector<Thread*> threads_;
  std::vector<std::unique_ptr<ThreadControl>> unusedControls_;

  std::atomic<std::thread::id> lockHolder_;
  std::atomic<const Thread*> worldStopper_ = nullptr;
  std::atomic<uint32_t> worldResumptions_ = 0;  // Threads that are held for the world sleep on it.
};

// While one lives, no thread starts or ends, none is held by another, and nobody else collects. It nests, for
// the thread that has stopped the others for good goes on to run exit handlers.
class ThreadListLock {
 public:
  // It may wait out a safepoint.
  explicit ThreadListLock(Thread& requester);
  // For an OS thread that has no Thread, or is in the Native state.
  ThreadListLock();
  ThreadListLock(const ThreadListLock&) = delete;
  ThreadListLock& operator=(const ThreadListLock&) = delete;
  ~ThreadListLock() NO_LOCK_ANALYSIS;

  // The requester too.
  std::span<Thread* const> threads() const { return list_.threads_; }

 protected:
  ThreadList& list_ = the<ThreadList>();

 private:
  void lock() NO_LOCK_ANALYSIS;

  const bool isNested_ = list_.lockHolder_.load(std::memory_order_relaxed) == std::this_thread::get_id();
};

}  // namespace jkiln
