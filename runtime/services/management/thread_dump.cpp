#include "runtime/services/management/thread_dump.h"

#include <fmt/core.h>

#include "runtime/base/settings.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/deadlocks.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/heap/object.h"
#include "runtime/library/thread_object.h"

namespace jkiln {
namespace {

std::string_view describe(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::New: return "NEW";
    case ThreadStatus::Terminated: return "TERMINATED";
    case ThreadStatus::Runnable: return "RUNNABLE";
    case ThreadStatus::Sleeping: return "TIMED_WAITING (sleeping)";
    case ThreadStatus::InObjectWait: return "WAITING (on object monitor)";
    case ThreadStatus::InTimedObjectWait: return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::Parked: return "WAITING (parking)";
    case ThreadStatus::TimedParked: return "TIMED_WAITING (parking)";
    case ThreadStatus::Blocked: return "BLOCKED (on object monitor)";
  }
  return "UNKNOWN";
}

std::string describeLock(Ref lock) {
  return fmt::format("<{:#018x}> (a {})", reinterpret_cast<uintptr_t>(lock.get()), lock->klass()->javaName());
}

std::string describeBlocker(const Blocker& blocker, ThreadStatus status) {
  if (!blocker.lock) return "";
  const char* action = "parking to wait for ";
  if (blocker.isMonitor) action = status == ThreadStatus::Blocked ? "waiting to lock" : "waiting on";
  return fmt::format("\t- {} {}\n", action, describeLock(blocker.lock));
}

std::string describeFrames(StackWalk walk, std::string blocker) {
  const StackSnapshot stack(walk, {.wantsMonitors = true});
  std::string text;
  auto monitor = stack.monitors().begin();
  for (int32_t depth = 0; const StackEntry entry : stack.entries()) {
    text += fmt::format("\tat {}\n{}", describeStackEntry(entry), std::exchange(blocker, ""));
    for (; monitor != stack.monitors().end() && monitor->depth == depth; ++monitor) {
      text += fmt::format("\t- locked {}\n", describeLock(monitor->object.get()));
    }
    ++depth;
  }
  return text;
}

std::string describeThread(const StoppedWorld& world, const Thread& thread) {
  const ThreadObject object(thread.object);
  std::string text =
      fmt::format("\"{}\" #{} {}prio={} cpu={:.2f}ms nid={:#x}\n   java.lang.Thread.State: {}\n",
                  object.name(), object.id(), object.isDaemon() ? "daemon " : "", object.priority(),
                  static_cast<double>(thread.control->cpuNanos()) / 1e6, thread.control->osId.load(),
                  describe(object.status()));
  if (thread.mountFrame != nullptr) {
    text += fmt::format("{}   Mounted virtual thread #{}\n", describeFrames(StackWalk::ofCarrier(thread), ""),
                        ThreadObject(thread.currentObject).id());
  }
  return text +
         describeFrames(StackWalk(thread), describeBlocker(blockerOf(world, thread), object.status())) + "\n";
}

std::string describeDeadlocks(const StoppedWorld& world) {
  const std::vector<std::vector<Thread*>> cycles = findDeadlocks(world, /*includeSynchronizers=*/true);
  auto nameOf = [](const Thread* thread) {
    return thread->object != nullptr ? ThreadObject(thread->object).name() : "(a thread of the VM)";
  };
  std::string text;
  for (const std::vector<Thread*>& cycle : cycles) {
    text += "Found one Java-level deadlock:\n=============================\n";
    for (const Thread* thread : cycle) {
      const Blocker blocker = blockerOf(world, *thread);
      text += fmt::format("\"{}\":\n  waiting to lock {},\n  which is held by \"{}\"\n\n", nameOf(thread),
                          describeLock(blocker.lock), nameOf(blocker.owner));
    }
  }
  if (!cycles.empty())
    text += fmt::format("Found {} deadlock{}.\n\n", cycles.size(), cycles.size() == 1 ? "" : "s");
  return text;
}

}  // namespace

std::string describeAllThreads(Thread& thread) {
  auto property = [](std::string_view name) { return vmOptions().property(name).value_or(""); };
  std::string text = fmt::format("Full thread dump {} ({} {}):\n\n", property("java.vm.name"),
                                 property("java.vm.version"), property("java.vm.info"));
  const StoppedWorld world(thread);
  for (const Thread* other : world.threads()) {
    if (other->object != nullptr) text += describeThread(world, *other);
  }
  return text + describeDeadlocks(world);
}

}  // namespace jkiln
