// JVMTI's raw monitors.

#include <deque>
#include <mutex>
#include <thread>

#include "runtime/jvmti/function_table.h"
#include "runtime/library/thread_object.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {
namespace {

// Null unless the calling thread may be stopped for a suspension. In a collection's callback it may not.
Thread* suspendableThread() {
  Thread* thread = Thread::current();
  return thread != nullptr && thread->state == ThreadState::Native && agents().phase != Phase::Dead ? thread
                                                                                                    : nullptr;
}

bool takeInterrupt(Thread& thread) {
  const JavaScope scope(thread);
  if (thread.object == nullptr || !ThreadObject(thread.object).isInterrupted()) return false;
  ThreadObject(thread.object).setInterrupted(false);
  return true;
}

// An agent's own lock, which any OS thread may take in any phase. So it is not one of the VM's, and has no
// rank.
class RawMonitor {
 public:
  bool isOwned() const { return owner_ != std::thread::id(); }
  bool isOwnedByCaller() const { return owner_ == std::this_thread::get_id(); }

  // A thread that is suspended does not take it, for whoever is to resume the thread may need it.
  void enter() {
    if (isOwnedByCaller()) {
      ++entries_;
      return;
    }
    const Thread* thread = suspendableThread();
    for (lock_.lock(); thread != nullptr && thread->control->suspensions != 0; lock_.lock()) {
      lock_.unlock();
      thread->control->sleepWhileSuspended();
    }
    owner_ = std::this_thread::get_id();
    entries_ = 1;
  }

  void leave() {
    if (--entries_ != 0) return;
    owner_ = std::thread::id();
    lock_.unlock();
  }

  // False if the thread was interrupted.
  bool wait(Deadline deadline) {
    Thread* thread = suspendableThread();
    Permit ownPermit;
    Waiter waiter{.permit = thread != nullptr ? thread->control->wakeUp : ownPermit};
    waiters_.push_back(&waiter);
    const uint32_t entries = std::exchange(entries_, 1);
    leave();
    bool isInterrupted = false;
    while (!waiter.isNotified && !deadline.hasPassed() && !isInterrupted) {
      isInterrupted = suspendableThread() != nullptr && takeInterrupt(*thread);
      if (!isInterrupted && !waiter.isNotified) waiter.permit.take(deadline);
    }
    enter();
    entries_ = entries;
    std::erase(waiters_, &waiter);
    return !isInterrupted;
  }

  void notify(bool all) {
    for (bool wakes = true; wakes && !waiters_.empty(); wakes = all) {
      waiters_.front()->isNotified = true;
      waiters_.front()->permit.give();
      waiters_.pop_front();
    }
  }

 private:
  struct Waiter {
    Permit& permit;
    std::atomic<bool> isNotified = false;
  };

  std::mutex lock_;
  std::atomic<std::thread::id> owner_;
  // The owner's.
  uint32_t entries_ = 0;
  std::deque<Waiter*> waiters_;
};

RawMonitor& monitorOf(jrawMonitorID id) { return *reinterpret_cast<RawMonitor*>(id); }

jvmtiError checkOwner(jrawMonitorID id) {
  if (id == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  return monitorOf(id).isOwnedByCaller() ? kOk : JVMTI_ERROR_NOT_MONITOR_OWNER;
}

jvmtiError create(Environment& /*environment*/, std::string_view /*name*/, jrawMonitorID& result) {
  result = reinterpret_cast<jrawMonitorID>(new RawMonitor);
  return kOk;
}

jvmtiError destroy(Environment& /*environment*/, jrawMonitorID id) {
  if (id == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  while (monitorOf(id).isOwnedByCaller()) {
    monitorOf(id).leave();
  }
  if (monitorOf(id).isOwned()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  delete &monitorOf(id);
  return kOk;
}

jvmtiError enter(Environment& /*environment*/, jrawMonitorID id) {
  if (id == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  monitorOf(id).enter();
  return kOk;
}

jvmtiError leave(Environment& /*environment*/, jrawMonitorID id) {
  if (const jvmtiError error = checkOwner(id); error != kOk) return error;
  monitorOf(id).leave();
  return kOk;
}

jvmtiError wait(Environment& /*environment*/, jrawMonitorID id, jlong millis) {
  if (const jvmtiError error = checkOwner(id); error != kOk) return error;
  return monitorOf(id).wait(millis > 0 ? Deadline::afterMillis(millis) : Deadline()) ? kOk
                                                                                     : JVMTI_ERROR_INTERRUPT;
}

template <bool kAll>
jvmtiError notify(Environment& /*environment*/, jrawMonitorID id) {
  if (const jvmtiError error = checkOwner(id); error != kOk) return error;
  monitorOf(id).notify(kAll);
  return kOk;
}

}  // namespace

void addRawMonitorFunctions(jvmtiInterface_1_& table) {
  bind<create, When::Always>(table.CreateRawMonitor);
  bind<destroy, When::Always>(table.DestroyRawMonitor);
  bind<enter, When::Always>(table.RawMonitorEnter);
  bind<leave, When::Always>(table.RawMonitorExit);
  bind<wait, When::Always>(table.RawMonitorWait);
  bind<notify<false>, When::Always>(table.RawMonitorNotify);
  bind<notify<true>, When::Always>(table.RawMonitorNotifyAll);
}

}  // namespace jkiln::jvmti
