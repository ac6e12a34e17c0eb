#include "runtime/core/concurrency/monitor.h"

#include <array>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/base/settings.h"
#include "runtime/code/hooks.h"
#include "runtime/core/concurrency/blocking.h"
#include "runtime/core/concurrency/monitor_table.h"
#include "runtime/core/concurrency/unblocking.h"
#include "runtime/library/virtual_thread_object.h"

namespace jkiln {
namespace {

// A spinning thread looks at the lock seldom, so that the owner keeps its cache line and gets work done. The
// whole spin lasts about as long as it takes to sleep and be woken.
constexpr unsigned kFirstBackOffPauses = 16;
constexpr unsigned kLastBackOffPauses = 256;

}  // namespace

void Monitor::WaiterQueue::push(Waiter& waiter) {
  if (first_ == nullptr) {
    first_ = waiter.next = waiter.previous = &waiter;
    return;
  }
  waiter.next = first_;
  waiter.previous = first_->previous;
  waiter.previous->next = first_->previous = &waiter;
}

Monitor::Waiter* Monitor::WaiterQueue::pop() {
  Waiter* waiter = first_;
  if (waiter != nullptr) remove(*waiter);
  return waiter;
}

void Monitor::WaiterQueue::remove(Waiter& waiter) {
  if (first_ == &waiter) first_ = waiter.next == &waiter ? nullptr : waiter.next;
  waiter.previous->next = waiter.next;
  waiter.next->previous = waiter.previous;
}

Monitor& Monitor::inflate(Object* object) {
  uint32_t word = object->status().load(std::memory_order_acquire);
  if ((word & status::kTagMask) == status::kMonitor) return monitorOf(word);

  MonitorTable& table = the<MonitorTable>();
  const uint32_t index = table.add();
  Monitor& monitor = table.at(index);
  monitor.object_ = object;
  do {
    const uint32_t tag = word & status::kTagMask;
    if (tag == status::kMonitor) {
      table.remove(index);
      return monitorOf(word);
    }
    monitor.lock_.store(tag == status::kThinLock ? word & ~kThinEntryMask : 0, std::memory_order_relaxed);
    monitor.extraEntries_ = tag == status::kThinLock ? (word & kThinEntryMask) / kThinEntryUnit : 0;
    monitor.hash_.store(tag == status::kHashed ? word >> status::kPayloadShift : 0,
                        std::memory_order_relaxed);
  } while (!object->status().compare_exchange_weak(word, index << status::kPayloadShift | status::kMonitor));
  return monitor;
}

bool Monitor::tryDeflate() {
  if (lock_ != 0 || users_ != 0) return false;
  const uint32_t hash = hash_;
  object_->status().store(hash == 0 ? 0 : hash << status::kPayloadShift | status::kHashed,
                          std::memory_order_relaxed);
  return true;
}

bool Monitor::spinToLock(uint32_t word) {
  if (tryLock(word)) return true;
  if (vmOptions().threads.processorCount == 1) return false;
  for (unsigned pauses = kFirstBackOffPauses; pauses <= kLastBackOffPauses; pauses *= 2) {
    pauseProcessor(pauses);
    if (tryLock(word)) return true;
  }
  return false;
}

// An unlock clears kContended and wakes one sleeper, which must set it again for the others: either as it
// takes the lock or as it goes back to sleep. While it spins, the owner makes no system calls.
void Monitor::sleepToLock(Thread& thread) {
  while (true) {
    {
      const NativeScope scope(thread);
      do {
        uint32_t seen = lock_.load();
        if (seen != 0 && lock_.compare_exchange_strong(seen, seen | kContended))
          futexWait(&lock_, seen | kContended);
      } while (!spinToLock(thread.lockWord | kContended));
    }
    if (thread.control->suspensions == 0) return;
    // Whoever has suspended it has seen it without the lock, and may need that.
    unlock();
    thread.waitWhileSuspended();
  }
}

void Monitor::unlock() {
  ThreadControl* next = nullptr;
  if (Waiter* waiter = notified_.pop()) {
    if (waiter->thread != nullptr) {
      next = waiter->thread->control;
    } else {
      the<Unblocker>().unblock(waiter->virtualThread.get());
    }
    waiter->state = Waiter::State::Woken;
  }
  if ((lock_.exchange(0, std::memory_order_acq_rel) & kContended) != 0) {
    futexWake(&lock_, 1);
    if (hasUnmountedEntrants_) wakeUnmountedEntrant();
  }
  if (next != nullptr) next->wakeUp.give();
}

void Monitor::wakeUnmountedEntrant() {
  const MutexLock lock(the<MonitorTable>().entrantsMutexOf(*this));
  if (Waiter* entrant = unmountedEntrants_.pop()) {
    entrant->state = Waiter::State::Woken;
    the<Unblocker>().unblock(entrant->virtualThread.get());
  }
  hasUnmountedEntrants_ = !unmountedEntrants_.isEmpty();
}

void Monitor::enter(Thread& thread) {
  if (tryHardToEnter(thread)) return;
  ++users_;
  Hooks* hooks = hooksFor(Hook::Monitors);
  {
    StatusScope status(thread, Stall::Kind::Entering, Deadline(), object_);
    status.blame(owner());
    if (hooks != nullptr) hooks->contentionBegins(thread, Handle(&object_));
    sleepToLock(thread);
  }
  --users_;
  if (hooks != nullptr) hooks->contentionEnds(thread, Handle(&object_));
}

bool Monitor::wait(Thread& thread, Deadline deadline, bool isVisible) {
  std::optional<StatusScope> status;
  if (isVisible) status.emplace(thread, Stall::Kind::Waiting, deadline, object_);
  Waiter waiter{.thread = &thread, .isVisible = isVisible};
  waiting_.push(waiter);
  const uint32_t extraEntries = std::exchange(extraEntries_, 0);
  ++users_;
  unlock();

  while (waiter.state != Waiter::State::Woken && !(isVisible && isDisturbed(thread)) &&
         !deadline.hasPassed()) {
    const NativeScope scope(thread);
    thread.control->wakeUp.take(deadline);
  }

  if (Hooks* hooks = isVisible ? hooksFor(Hook::Monitors) : nullptr)
    hooks->waitEnds(thread, Handle(&object_), waiter.state == Waiter::State::Waiting && deadline.hasPassed());
  thread.stopIfSuspended();
  if (!spinToLock(thread.lockWord)) {
    if (isVisible) showStatus(thread, ThreadStatus::Blocked);
    sleepToLock(thread);
  }
  --users_;
  extraEntries_ = extraEntries;
  if (status) status->blame(waiter.notifier);
  return withdraw(waiter);
}

bool Monitor::withdraw(Waiter& waiter) {
  if (waiter.state == Waiter::State::Waiting) waiting_.remove(waiter);
  if (waiter.state == Waiter::State::Notified) notified_.remove(waiter);
  return waiter.state != Waiter::State::Waiting;
}

void Monitor::notify(bool all) {
  while (Waiter* waiter = waiting_.pop()) {
    waiter->state = Waiter::State::Notified;
    waiter->notifier = owner();
    notified_.push(*waiter);
    if (waiter->thread == nullptr) {
      VirtualThreadObject(waiter->virtualThread.get()).markNotified();
    } else if (waiter->isVisible) {
      showStatus(*waiter->thread, ThreadStatus::Blocked);
    }
    if (!all) break;
  }
}

Monitor::UnmountedWait::UnmountedWait(Monitor& monitor, const Thread& thread)
    : monitor_(monitor), virtualThread_(thread.currentObject) {
  ++monitor.users_;
}

void Monitor::UnmountedWait::awaitNotification() {
  isObjectWait_ = true;
  monitor_.waiting_.push(waiter_);
  extraEntries_ = std::exchange(monitor_.extraEntries_, 0);
  monitor_.unlock();
}

// As a sleeper does, it leaves kContended set whether it takes the lock or not. It is listed before it sets
// that, so the unlock that clears it finds the list.
bool Monitor::UnmountedWait::tryEnter(const Thread& thread) {
  const MutexLock lock(the<MonitorTable>().entrantsMutexOf(monitor_));
  if (entrant_.state.exchange(Waiter::State::Waiting) == Waiter::State::Woken)
    monitor_.unmountedEntrants_.push(entrant_);
  monitor_.hasUnmountedEntrants_ = true;
  uint32_t seen = monitor_.lock_.load();
  while (!monitor_.lock_.compare_exchange_weak(seen, (seen == 0 ? thread.lockWord : seen) | kContended)) {
  }
  if (seen != 0) return false;

  monitor_.unmountedEntrants_.remove(entrant_);
  monitor_.extraEntries_ = extraEntries_;
  wasNotified_ = isObjectWait_ && monitor_.withdraw(waiter_);
  return true;
}

}  // namespace jkiln
