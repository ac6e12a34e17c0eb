// The events of threads and monitors.

#include "runtime/jvmti/delivery.h"
#include "runtime/jvmti/watching.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/threads/thread_control.h"

namespace jkiln::jvmti {

void Agents::threadStarted(Thread& thread) {
  reviewOwnThread(thread);
  thread.stopIfSuspended();
  const int event =
      VirtualThreadObject::isOne(thread.currentObject) ? kVirtualThreadStart : JVMTI_EVENT_THREAD_START;
  post(thread, event, [](const Delivery& to) { to.sendOfThread<jvmtiEventThreadStart>(); }, Phase::Start);
}

void Agents::threadEnded(Thread& thread) {
  const int event =
      VirtualThreadObject::isOne(thread.currentObject) ? kVirtualThreadEnd : JVMTI_EVENT_THREAD_END;
  post(thread, event, [](const Delivery& to) { to.sendOfThread<jvmtiEventThreadEnd>(); }, Phase::Start);
  dropRecord(thread.currentObject);
  reviewOwnThread(thread);
}

// The frames of a suspended thread must stay as the debugger has seen them, so it does not begin to mount.
void Agents::transitionBegins(Thread& thread, Handle virtualThread, bool mounts) {
  thread.control->isInTransition = true;
  reviewOwnThread(thread);
  if (!mounts) return;
  while (isSuspendedByAgent(virtualThread.get())) {
    // Any change of a suspension reviews all threads, which wakes this one.
    thread.control->suspend(ThreadControl::kByAgent);
    thread.waitWhileSuspended();
  }
  watchFrozenFrames(thread, virtualThread);
}

void Agents::transitionEnds(Thread& thread) {
  thread.control->isInTransition = false;
  reviewOwnThread(thread);
  thread.stopIfSuspended();
}

void Agents::contentionBegins(Thread& thread, Handle object) {
  post(thread, JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
       [&](const Delivery& to) { to.sendOfThread<jvmtiEventMonitorContendedEnter>(to.ref(object.get())); });
}

void Agents::contentionEnds(Thread& thread, Handle object) {
  post(thread, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
       [&](const Delivery& to) { to.sendOfThread<jvmtiEventMonitorContendedEntered>(to.ref(object.get())); });
}

void Agents::waitBegins(Thread& thread, Handle object, int64_t millis) {
  post(thread, JVMTI_EVENT_MONITOR_WAIT,
       [&](const Delivery& to) { to.sendOfThread<jvmtiEventMonitorWait>(to.ref(object.get()), millis); });
}

void Agents::waitEnds(Thread& thread, Handle object, bool hasTimedOut) {
  post(thread, JVMTI_EVENT_MONITOR_WAITED, [&](const Delivery& to) {
    to.sendOfThread<jvmtiEventMonitorWaited>(to.ref(object.get()), static_cast<jboolean>(hasTimedOut));
  });
}

}  // namespace jkiln::jvmti
