#pragma once

#include <vector>

#include "runtime/threads/stopping.h"

namespace jkiln {

// The thread that has entered the object's monitor, or null.
Thread* monitorOwner(const ThreadListLock& list, Ref object);

// What keeps a thread from running.
struct Blocker {
  Ref lock;                 // The monitor that it is blocked or waits on, or its park blocker; else null.
  Thread* owner = nullptr;  // Null if the lock is free, or of a kind that has no owner.
  bool isMonitor = false;
};
// The thread is held.
Blocker blockerOf(const ThreadListLock& list, const Thread& thread);

// Cycles of threads, each of which needs a lock that the next one holds. Without `includeSynchronizers` only
// monitors count, and not the locks of java.util.concurrent.
std::vector<std::vector<Thread*>> findDeadlocks(const StoppedWorld& world, bool includeSynchronizers);

}  // namespace jkiln
