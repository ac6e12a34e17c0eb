#include "runtime/core/concurrency/blocking.h"

#include <sched.h>

#include "runtime/base/os.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/polling.h"
#include "runtime/threads/stopping.h"

namespace jkiln {

namespace {

ThreadStatus statusFor(Stall::Kind kind, Deadline deadline) {
  const bool isTimed = deadline.nanos != Deadline::kNever;
  switch (kind) {
    case Stall::Kind::Entering: return ThreadStatus::Blocked;
    case Stall::Kind::Waiting: return isTimed ? ThreadStatus::InTimedObjectWait : ThreadStatus::InObjectWait;
    case Stall::Kind::Parking: return isTimed ? ThreadStatus::TimedParked : ThreadStatus::Parked;
    case Stall::Kind::Sleeping: return ThreadStatus::Sleeping;
  }
  std::unreachable();
}

}  // namespace

void showStatus(const Thread& thread, ThreadStatus status) {
  if (thread.object != nullptr) ThreadObject(thread.object).setStatus(status);
}

StatusScope::StatusScope(Thread& thread, Stall::Kind kind, Deadline deadline, Ref monitor)
    : thread_(thread),
      stalls_(kind == Stall::Kind::Entering ? thread.control->blocked : thread.control->waited),
      stall_{.kind = kind, .startNanos = os::monotonicNanos(), .deadline = deadline} {
  ++stalls_.count;
  stalls_.sinceNanos = stall_.startNanos;
  thread.control->awaitedMonitor = monitor.get();
  showStatus(thread, statusFor(kind, deadline));
}

StatusScope::~StatusScope() {
  thread_.stopIfSuspended();
  stall_.endNanos = os::monotonicNanos();
  stalls_.nanos += stall_.endNanos - std::exchange(stalls_.sinceNanos, 0);
  stall_.monitor = std::exchange(thread_.control->awaitedMonitor, nullptr);
  showStatus(thread_, ThreadStatus::Runnable);
  tellWitnesses(Topic::Stalls, &Witness::stalled, thread_, stall_);
}

bool isDisturbed(const Thread& thread) {
  return thread.control->pendingStop != nullptr ||
         (thread.object != nullptr && ThreadObject(thread.object).isInterrupted());
}

Throws<> throwIfDisturbed(Thread& thread, std::string_view message) {
  if (!isDisturbed(thread)) return {};
  if (thread.control->pendingStop != nullptr) return attend(thread);
  ThreadObject(thread.object).setInterrupted(false);
  constexpr std::string_view kInterrupted = "java/lang/InterruptedException";
  return message.empty() ? throwNew(thread, kInterrupted) : throwNew(thread, kInterrupted, message);
}

Throws<> sleepFor(Thread& thread, int64_t millis) {
  if (millis < 0) return throwNew(thread, "java/lang/IllegalArgumentException", "timeout value is negative");
  if (millis != 0) return sleepUntil(thread, Deadline::afterMillis(millis));
  {
    const NativeScope scope(thread);
    sched_yield();
  }
  return throwIfDisturbed(thread, "sleep interrupted");
}

Throws<> sleepUntil(Thread& thread, Deadline deadline) {
  {
    const StatusScope status(thread, Stall::Kind::Sleeping, deadline);
    while (!isDisturbed(thread) && !deadline.hasPassed()) {
      const NativeScope scope(thread);
      thread.control->wakeUp.take(deadline);
    }
  }
  return throwIfDisturbed(thread, "sleep interrupted");
}

void park(Thread& thread, Deadline deadline) {
  Permit& permit = thread.control->parkPermit;
  if (permit.tryTake() || isDisturbed(thread) || deadline.hasPassed()) return;
  const StatusScope status(thread, Stall::Kind::Parking, deadline);
  const NativeScope scope(thread);
  permit.take(deadline);
}

void wakeForInterrupt(ThreadControl& target) {
  target.parkPermit.give();
  target.wakeUp.give();
}

Throws<> stopThread(Thread& thread, Handle target, Handle throwable) {
  if (target.get() == thread.object) return throwObject(thread, throwable.get());
  const ThreadListLock list(thread);
  const ThreadObject object(target.get());
  ThreadControl* control = object.control();
  if (control == nullptr) {
    object.setStillborn();
    return {};
  }
  handshake(list, control->thread, [&](const Thread& held) {
    if (target.get() != held.object) return;  // It has ended meanwhile.
    control->pendingStop = throwable.get().get();
    control->requestAttention();
    wakeForInterrupt(*control);
  });
  return {};
}

Throws<> suspendThread(Thread& thread, Handle target) {
  {
    const ThreadListLock list(thread);
    if (ThreadControl* control = ThreadObject(target.get()).control()) {
      handshake(list, control->thread, [&](const Thread& held) {
        if (target.get() != held.object) return;
        control->suspend(ThreadControl::kByProgram);
      });
    }
  }
  return attend(thread);  // It may be the target itself.
}

void resumeThread(Ref target) {
  if (ThreadControl* control = ThreadObject(target).control()) control->resume(ThreadControl::kByProgram);
}

}  // namespace jkiln
