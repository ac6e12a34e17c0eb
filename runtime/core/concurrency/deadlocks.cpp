#include "runtime/core/concurrency/deadlocks.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/core/concurrency/monitor.h"
#include "runtime/library/thread_object.h"

namespace jkiln {
namespace {

template <typename Predicate>
Thread* findThread(const ThreadListLock& list, Predicate predicate) {
  const auto found = std::ranges::find_if(list.threads(), predicate);
  return found == list.threads().end() ? nullptr : *found;
}

// The thread that must act before `thread` can go on, if there is one.
Thread* awaitedThreadOf(const StoppedWorld& world, const Thread& thread, bool includeSynchronizers) {
  const Blocker blocker = blockerOf(world, thread);
  if (!blocker.isMonitor) return includeSynchronizers ? blocker.owner : nullptr;
  // A blocked thread may have got the monitor just as the world stopped.
  return blocker.owner == &thread ? nullptr : blocker.owner;
}

}  // namespace

Thread* monitorOwner(const ThreadListLock& list, Ref object) {
  const uint32_t lockWord = lockOwnerOf(object.get());
  return findThread(list, [&](const Thread* thread) { return thread->lockWord == lockWord; });
}

Blocker blockerOf(const ThreadListLock& list, const Thread& thread) {
  if (Object* monitor = thread.control->awaitedMonitor) {
    return {.lock = monitor, .owner = monitorOwner(list, monitor), .isMonitor = true};
  }
  if (thread.object == nullptr) return {};
  const ThreadObject object(thread.object);
  if (object.status() != ThreadStatus::Parked && object.status() != ThreadStatus::TimedParked) return {};
  const Ref owner = object.parkBlockerOwner();
  return {.lock = object.parkBlocker(), .owner = findThread(list, [&](const Thread* other) {
                                          return owner && owner == other->javaThread();
                                        })};
}

std::vector<std::vector<Thread*>> findDeadlocks(const StoppedWorld& world, bool includeSynchronizers) {
  std::vector<std::vector<Thread*>> cycles;
  std::unordered_set<const Thread*> seen;
  for (Thread* thread : world.threads()) {
    // A thread has one other to wait for at most, so a path either ends, joins an earlier path, or closes on
    // itself.
    std::vector<Thread*> path;
    for (; thread != nullptr && seen.insert(thread).second;
         thread = awaitedThreadOf(world, *thread, includeSynchronizers)) {
      path.push_back(thread);
    }
    if (const auto start = std::ranges::find(path, thread); start != path.end())
      cycles.emplace_back(start, path.end());
  }
  return cycles;
}

}  // namespace jkiln
