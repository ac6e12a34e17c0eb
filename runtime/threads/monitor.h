#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/threads/thread_control.h"

namespace jkiln {

// The state of an object whose status word cannot hold it: one that is contended, waited on, entered very
// often, or both hashed and locked. Any thread may inflate an object, even while another holds its thin lock.
// Only a stopped world deflates, so a Monitor that a thread has found stays good until it next leaves the
// Java state, and beyond that while the thread owns it or is counted in `users_`.
class alignas(64) Monitor {
 public:
  // The object's monitor, made if it has none. It cannot collect.
  static Monitor& inflate(Object* object);
  // For a status word whose tag is kMonitor.
  static Monitor& of(uint32_t word);

  static void deflateIdle();
  static void visitObjects(RootVisitor& visitor);

  // The owner's Thread::lockWord, or 0.
  uint32_t owner() const { return lock_.load(std::memory_order_relaxed) & ~kContended; }
  // 0 until the object is hashed.
  std::atomic<uint32_t>& hash() { return hash_; }

  bool tryEnter(const Thread& thread);
  void enter(Thread& thread);

  // The rest are for the owner.
  void exit();
  // Returns whether it was notified. If `isVisible`, Java code sees the wait and an interrupt ends it.
  bool wait(Thread& thread, Deadline deadline, bool isVisible);
  void notify(bool all);

 private:
  struct Waiter;

  // A circular list of waiters, oldest first. The owner of the monitor alone touches it.
  class WaiterQueue {
   public:
    void push(Waiter& waiter);
    Waiter* pop();
    void remove(Waiter& waiter);

   private:
    Waiter* first_ = nullptr;
  };

  // In `lock_`: a thread may be asleep on it. No lock word has this bit.
  static constexpr uint32_t kContended = 2;

  static Monitor& allocate();
  bool tryLock(uint32_t word);
  bool spinToLock(uint32_t word);
  void sleepToLock(Thread& thread);
  void unlock();

  std::atomic<uint32_t> lock_ = 0;
  uint32_t extraEntries_ = 0;
  std::atomic<uint32_t> hash_ = 0;
  std::atomic<uint32_t> users_ = 0;  // Threads that are blocked or waiting.
  uint32_t index_ = 0;
  Object* object_ = nullptr;  // Null if it lost the race to inflate.
  WaiterQueue waiting_;
  // Each unlock wakes one of these, which then passes the turn on. Woken at once, they would only block
  // again.
  WaiterQueue notified_;
};

// The entries beyond the first that a thin lock's status word holds.
inline constexpr uint32_t kThinEntryUnit = 1U << status::kPayloadShift;
inline constexpr uint32_t kThinEntryMask = (1U << status::kOwnerShift) - kThinEntryUnit;

// The Thread::lockWord of the thread that has entered the object's monitor, or 0.
uint32_t lockOwnerOf(Object* object);

}  // namespace jkiln
