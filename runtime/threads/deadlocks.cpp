#include "runtime/threads/deadlocks.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/jdk/thread_object.h"
#include "runtime/threads/monitor.h"

namespace jkiln {
namespace {

template <typename Predicate>
Thread* findThread(const StoppedWorld& world, Predicate predicate) {
  const auto found = std::ranges::find_if(world.threads(), predicate);
  return found == world.threads().end() ? nullptr : *found;
}

// The thread that must act before `thread` can go on, if there is one.
Thread* blockerOf(const StoppedWorld& world, const Thread& thread, bool includeSynchronizers) {
  const Obstacle obstacle = obstacleOf(world, thread);
  if (!obstacle.isMonitor) return includeSynchronizers ? obstacle.owner : nullptr;
  // A blocked thread may have got the monitor just as the world stopped.
  return obstacle.owner == &thread ? nullptr : obstacle.owner;
}

}  // namespace

Thread* monitorOwner(const StoppedWorld& world, Ref object) {
  const uint32_t lockWord = lockOwnerOf(object.get());
  return findThread(world, [&](const Thread* thread) { return thread->lockWord == lockWord; });
}

Obstacle obstacleOf(const StoppedWorld& world, const Thread& thread) {
  if (Object* monitor = thread.control->awaitedMonitor) {
    return {.lock = monitor, .owner = monitorOwner(world, monitor), .isMonitor = true};
  }
  if (thread.object == nullptr) return {};
  const ThreadObject object(thread.object);
  if (object.status() != ThreadStatus::Parked && object.status() != ThreadStatus::TimedParked) return {};
  const Ref owner = object.parkBlockerOwner();
  return {.lock = object.parkBlocker(),
          .owner = findThread(world, [&](const Thread* other) { return owner && owner == other->object; })};
}

std::vector<std::vector<Thread*>> findDeadlocks(const StoppedWorld& world, bool includeSynchronizers) {
  std::vector<std::vector<Thread*>> cycles;
  std::unordered_set<const Thread*> seen;
  for (Thread* thread : world.threads()) {
    // A thread has one blocker at most, so a path either ends, joins an earlier path, or closes on itself.
    std::vector<Thread*> path;
    for (; thread != nullptr && seen.insert(thread).second;
         thread = blockerOf(world, *thread, includeSynchronizers)) {
      path.push_back(thread);
    }
    if (const auto start = std::ranges::find(path, thread); start != path.end())
      cycles.emplace_back(start, path.end());
  }
  return cycles;
}

}  // namespace jkiln
