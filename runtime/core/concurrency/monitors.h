#pragma once

#include "runtime/base/throws.h"
#include "runtime/heap/object.h"
#include "runtime/model/handle.h"
#include "runtime/threads/thread.h"

// Object monitors, and the identity hash that shares their header word. No object here is null.
namespace jkiln {

// The fast paths of every tier. They cannot collect.
inline bool tryThinEnter(Thread& thread, Object* object) {
  uint32_t unlocked = 0;
  return object->status().compare_exchange_strong(unlocked, thread.lockWord, std::memory_order_acquire);
}
inline bool tryUndoReentry(Thread& thread, const Object* object) {
  if (thread.reentries == 0 || thread.reentered != object) return false;
  --thread.reentries;
  return true;
}
inline bool tryThinExit(Thread& thread, Object* object) {
  if (tryUndoReentry(thread, object)) return true;
  uint32_t held = thread.lockWord;
  return object->status().compare_exchange_strong(held, 0, std::memory_order_release);
}

// Enters if that needs no waiting, whatever the header holds. It cannot collect.
bool tryEnterMonitor(Thread& thread, Object* object);
void enterMonitor(Thread& thread, Handle object);
// False if the thread is not the owner. It cannot collect.
[[nodiscard]] bool exitMonitor(Thread& thread, Object* object);
bool holdsMonitor(const Thread& thread, Ref object);

// Moves Thread::reentries to the monitor, before that is released to wait, or its owner leaves the thread.
// It cannot collect.
void settleReentries(Thread& thread);

Throws<> waitOnMonitor(Thread& thread, Handle object, int64_t millis);
Throws<> notifyMonitor(Thread& thread, Handle object, bool all);
// For the VM's own waits: it ignores interrupts and leaves the thread's visible state alone.
void waitUninterruptibly(Thread& thread, Handle object);

// It cannot collect.
int32_t identityHash(Thread& thread, Object* object);

// Holds a monitor for a C++ scope.
class MonitorScope {
 public:
  MonitorScope(Thread& thread, Handle object) : thread_(thread), object_(object) {
    enterMonitor(thread, object);
  }
  MonitorScope(const MonitorScope&) = delete;
  MonitorScope& operator=(const MonitorScope&) = delete;
  ~MonitorScope() { JKILN_CHECK(exitMonitor(thread_, object_.get().get())); }

 private:
  Thread& thread_;
  Handle object_;
};

}  // namespace jkiln
