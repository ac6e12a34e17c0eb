#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "runtime/base/futex.h"
#include "runtime/heap/global.h"
#include "runtime/heap/object.h"
#include "runtime/threads/thread.h"

namespace jkiln {

// The state of an object whose status word cannot hold it: one that is contended, waited on, entered very
// often, or both hashed and locked. Any thread may inflate an object, even while another holds its thin lock.
// Only a stopped world deflates, so a Monitor that a thread has found stays good until it next leaves the
// Java state, and beyond that while the thread owns it or is counted in `users_`.
class alignas(64) Monitor {
 public:
  // The object's monitor, made if it has none. It cannot collect.
  static Monitor& inflate(Object* object);

  // The owner's Thread::lockWord, or 0.
  uint32_t owner() const { return lock_.load(std::memory_order_relaxed) & ~kContended; }
  // How often the owner has entered it.
  uint32_t entryCount() const { return owner() == 0 ? 0 : extraEntries_ + 1; }
  // 0 until the object is hashed.
  std::atomic<uint32_t>& hash() { return hash_; }

  bool tryEnter(const Thread& thread) {
    if (owner() != thread.lockWord) return tryLock(thread.lockWord);
    ++extraEntries_;
    return true;
  }
  // As tryEnter, but it spins for a while.
  bool tryHardToEnter(const Thread& thread) { return tryEnter(thread) || spinToLock(thread.lockWord); }
  void enter(Thread& thread);

  // The rest are for the owner.
  void addEntries(uint32_t count) { extraEntries_ += count; }
  void exit() {
    if (extraEntries_ > 0) {
      --extraEntries_;
    } else if (!notified_.isEmpty() || !tryUnlockUncontended()) {
      unlock();
    }
  }
  // Returns whether it was notified. If `isVisible`, Java code sees the wait and an interrupt ends it.
  bool wait(Thread& thread, Deadline deadline, bool isVisible);
  void notify(bool all);

  class UnmountedWait;

  // For compiled code, which does the uncontended cases of tryLock and exit.
  static constexpr int32_t lockOffset() { return offsetof(Monitor, lock_); }
  static constexpr int32_t extraEntriesOffset() { return offsetof(Monitor, extraEntries_); }
  static constexpr int32_t notifiedOffset() { return offsetof(Monitor, notified_); }

 private:
  friend class MonitorTable;

  struct Waiter {
    enum class State : uint8_t { Waiting, Notified, Woken };

    Thread* thread = nullptr;  // Null for an unmounted one.
    Handle virtualThread;
    bool isVisible = true;
    std::atomic<State> state = State::Waiting;
    uint32_t notifier = 0;  // Its lock word.
    Waiter* next = nullptr;
    Waiter* previous = nullptr;
  };

  // A circular list of waiters, oldest first.
  class WaiterQueue {
   public:
    void push(Waiter& waiter);
    Waiter* pop();
    void remove(Waiter& waiter);
    bool isEmpty() const { return first_ == nullptr; }

   private:
    Waiter* first_ = nullptr;
  };

  // In `lock_`: a thread may be asleep on it. No lock word has this bit.
  static constexpr uint32_t kContended = 2;

  // Returns an idle one to its object's header. The world is stopped.
  bool tryDeflate();
  bool tryLock(uint32_t word) {
    uint32_t seen = lock_.load(std::memory_order_relaxed);
    return seen == 0 && lock_.compare_exchange_strong(seen, word, std::memory_order_acquire);
  }
  bool tryUnlockUncontended() {
    uint32_t held = owner();
    return lock_.compare_exchange_strong(held, 0, std::memory_order_release);
  }
  bool spinToLock(uint32_t word);
  void sleepToLock(Thread& thread);
  void unlock();
  void wakeUnmountedEntrant();
  // Returns whether it was notified.
  bool withdraw(Waiter& waiter);

  std::atomic<uint32_t> lock_ = 0;
  uint32_t extraEntries_ = 0;
  std::atomic<uint32_t> hash_ = 0;
  std::atomic<uint32_t> users_ = 0;  // Threads that are blocked or waiting.
  std::atomic<bool> hasUnmountedEntrants_ = false;
  Object* object_ = nullptr;
  WaiterQueue unmountedEntrants_;  // Under MonitorTable::entrantsMutexOf.
  // The owner alone touches the other two.
  WaiterQueue waiting_;
  // Each unlock wakes one of these, which then passes the turn on. Woken at once, they would only block
  // again.
  WaiterQueue notified_;
};

// A virtual thread's wait for a monitor, while it has no carrier. Each `thread` here is its carrier of the
// moment, with the virtual thread's lock word.
class Monitor::UnmountedWait {
 public:
  UnmountedWait(Monitor& monitor, const Thread& thread);
  UnmountedWait(const UnmountedWait&) = delete;
  UnmountedWait& operator=(const UnmountedWait&) = delete;
  ~UnmountedWait() { --monitor_.users_; }

  // For Object.wait: releases the monitor, which the thread owns.
  void awaitNotification();
  // If false, the thread is unblocked when it should try again.
  bool tryEnter(const Thread& thread);

  Object* object() const { return monitor_.object_; }
  bool isObjectWait() const { return isObjectWait_; }
  // Once it has entered.
  bool wasNotified() const { return wasNotified_; }

 private:
  Monitor& monitor_;
  Global virtualThread_;
  Waiter entrant_{.virtualThread = virtualThread_, .state = Waiter::State::Woken};
  Waiter waiter_{.virtualThread = virtualThread_};
  uint32_t extraEntries_ = 0;
  bool isObjectWait_ = false;
  bool wasNotified_ = false;
};

// The entries beyond the first that a thin lock's status word holds.
inline constexpr uint32_t kThinEntryUnit = 1U << status::kPayloadShift;
inline constexpr uint32_t kThinEntryMask = (1U << status::kOwnerShift) - kThinEntryUnit;

// The Thread::lockWord of the thread that has entered the object's monitor, or 0.
uint32_t lockOwnerOf(Object* object);

}  // namespace jkiln
