#include "runtime/services/management/thread_dump.h"

#include <fmt/core.h>

#include "classfile/modified_utf8.h"
#include "runtime/base/settings.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/deadlocks.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/heap/global_slots.h"
#include "runtime/heap/object.h"
#include "runtime/heap/thread_buffers.h"
#include "runtime/library/release.h"
#include "runtime/library/thread_object.h"
#include "runtime/model/modules.h"
#include "runtime/services/management/thread_info.h"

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

std::string_view describeActivity(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::Runnable: return "runnable";
    case ThreadStatus::InObjectWait:
    case ThreadStatus::InTimedObjectWait: return "in Object.wait()";
    case ThreadStatus::Blocked: return "waiting for monitor entry";
    default: return "waiting on condition";
  }
}

uintptr_t addressOf(Ref object) { return reinterpret_cast<uintptr_t>(object.get()); }

std::string describeLock(Ref lock) {
  const std::string mirrored =
      lock->klass()->shape == Shape::Mirror ? " for " + classOfMirror(lock)->javaName() : "";
  return fmt::format("<{:#018x}> (a {}{})", addressOf(lock), lock->klass()->javaName(), mirrored);
}

std::string describeBlocker(const Blocker& blocker, ThreadStatus status) {
  if (!blocker.lock) return "";
  const char* action = "parking to wait for ";
  if (blocker.isMonitor) action = status == ThreadStatus::Blocked ? "waiting to lock" : "waiting on";
  return fmt::format("\t- {} {}\n", action, describeLock(blocker.lock));
}

// "java.lang.Thread.run(java.base@17/Thread.java:833)".
std::string describeFrame(StackEntry entry) {
  std::string text = describeStackEntry(entry);
  const Class* holder = entry.body->method->holder;
  if (!moduleOf(holder)->isNamed()) return text;
  const size_t place = holder->javaName().size() + entry.body->method->name().size() + 2;
  return text.insert(place, versionedNameOf(*moduleOf(holder)) + "/");
}

std::string describeFrames(StackWalk walk, std::string blocker) {
  const StackSnapshot stack(walk, {.wantsMonitors = true});
  std::string text;
  auto monitor = stack.monitors().begin();
  for (int32_t depth = 0; const StackEntry entry : stack.entries()) {
    text += fmt::format("\tat {}\n{}", describeFrame(entry), std::exchange(blocker, ""));
    for (; monitor != stack.monitors().end() && monitor->depth == depth; ++monitor) {
      text += fmt::format("\t- locked {}\n", describeLock(monitor->object.get()));
    }
    ++depth;
  }
  return text;
}

std::string describeStack(const StoppedWorld& world, const Thread& thread) {
  std::string text;
  if (thread.mountFrame != nullptr) {
    text = fmt::format("{}   Mounted virtual thread #{}\n", describeFrames(StackWalk::ofCarrier(thread), ""),
                       ThreadObject(thread.currentObject).id());
  }
  return text + describeFrames(StackWalk(thread), describeBlocker(blockerOf(world, thread),
                                                                  ThreadObject(thread.object).status()));
}

std::string describeHeading(const Thread& thread, bool isExtended) {
  const ThreadObject object(thread.object);
  const ThreadControl& control = *thread.control;
  const pid_t osId = control.osId;
  const bool isDecimal = jdkRelease().hasVirtualThreads;
  std::string text = fmt::format("\"{}\" #{} ", object.name(), object.id());
  if (isDecimal) text += fmt::format("[{}] ", osId);
  text += fmt::format("{}prio={} os_prio=0 cpu={:.2f}ms elapsed={:.2f}s ", object.isDaemon() ? "daemon " : "",
                      object.priority(), os::millisOf(control.cpuNanos()),
                      os::secondsOf(os::monotonicNanos() - control.startNanos));
  if (isExtended) text += fmt::format("allocated={}K ", allocatedBytes(thread) / kKiB);
  text += fmt::format("tid={:#018x} nid={} {}  [{:#018x}]\n", reinterpret_cast<uintptr_t>(&thread),
                      isDecimal ? std::to_string(osId) : fmt::format("{:#x}", osId),
                      describeActivity(object.status()), control.nativeStackStart);
  if (thread.mountFrame != nullptr)
    return text + fmt::format("   Carrying virtual thread #{}\n", ThreadObject(thread.currentObject).id());
  return text + fmt::format("   java.lang.Thread.State: {}\n", describe(object.status()));
}

std::string describeSynchronizers(const Thread& thread, const SynchronizerOwners& owners) {
  std::string text;
  for (auto [row, end] = owners.equal_range(thread.object); row != end; ++row) {
    text += fmt::format("\t- {}\n", describeLock(row->second));
  }
  return fmt::format("   Locked ownable synchronizers:\n{}\n", text.empty() ? "\t- None\n" : text);
}

std::string describeGlobalReferences() {
  const auto count = [](Strength strength) {
    const SlotPool& pool = the<GlobalSlots>().poolOf(strength);
    size_t taken = 0;
    for (size_t part = 0; part < pool.partCount(); ++part) {
      pool.forEachTaken(part, [&](uint32_t /*index*/) { ++taken; });
    }
    return taken;
  };
  return fmt::format("JNI global refs: {}, weak refs: {}\n\n", count(Strength::Strong),
                     count(Strength::Weak));
}

std::string nameOf(const Thread* thread) {
  return thread->object != nullptr ? ThreadObject(thread->object).name() : "(a thread of the VM)";
}

std::string describeDeadlock(const StoppedWorld& world, const std::vector<Thread*>& cycle) {
  std::string text = "\nFound one Java-level deadlock:\n=============================\n";
  for (const Thread* thread : cycle) {
    const Blocker blocker = blockerOf(world, *thread);
    const uintptr_t address = addressOf(blocker.lock);
    const std::string type = blocker.lock->klass()->javaName();
    const std::string wish =
        blocker.isMonitor ? fmt::format("to lock monitor {0:#018x} (object {0:#018x}, a {1})", address, type)
                          : fmt::format("for ownable synchronizer {:#018x}, (a {})", address, type);
    text += fmt::format("\"{}\":\n  waiting {},\n  which is held by \"{}\"\n\n", nameOf(thread), wish,
                        nameOf(blocker.owner));
  }
  text += fmt::format("Java stack information for the threads listed above:\n{:=<51}\n", "");
  for (const Thread* thread : cycle) {
    if (thread->object != nullptr)
      text += fmt::format("\"{}\":\n{}", nameOf(thread), describeStack(world, *thread));
  }
  return text;
}

}  // namespace

std::string describeAllThreads(Thread& thread, ThreadDumpRequest request) {
  auto property = [](std::string_view name) { return vmOptions().property(name).value_or(""); };
  std::string text =
      fmt::format("{}\nFull thread dump {} ({} {}):\n\n", os::formatLocalTime("%F %T"),
                  property("java.vm.name"), property("java.vm.version"), property("java.vm.info"));
  const StoppedWorld world(thread, "ThreadDump");
  const SynchronizerOwners owners =
      request.listsSynchronizers ? findSynchronizers(world) : SynchronizerOwners();
  for (const Thread* other : world.threads()) {
    if (other->object == nullptr) continue;
    text += describeHeading(*other, request.isExtended) + describeStack(world, *other) + "\n";
    if (request.listsSynchronizers) text += describeSynchronizers(*other, owners);
  }
  text += describeGlobalReferences();

  const std::vector<std::vector<Thread*>> cycles = findDeadlocks(world, /*includeSynchronizers=*/true);
  for (const std::vector<Thread*>& cycle : cycles) {
    text += describeDeadlock(world, cycle);
  }
  if (!cycles.empty())
    text += fmt::format("\nFound {} deadlock{}.\n\n", cycles.size(), cycles.size() == 1 ? "" : "s");
  return classfile::toStandardUtf8(text);
}

}  // namespace jkiln
