#include "runtime/jdk/management/thread_info.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "runtime/execution/backtrace.h"
#include "runtime/execution/calls.h"
#include "runtime/execution/stack_walk.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/jni/environment.h"
#include "runtime/jdk/objects.h"
#include "runtime/jdk/thread_object.h"
#include "runtime/support/os.h"
#include "runtime/threads/deadlocks.h"
#include "runtime/threads/monitors.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

constexpr std::string_view kInfo = "java/lang/management/ThreadInfo";
constexpr std::string_view kSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

// What ManagementFactoryHelper reads beside Thread.threadStatus.
constexpr int32_t kSuspendedFlag = 0x100000;
constexpr int32_t kInNativeFlag = 0x400000;
// The depth of a monitor that no frame holds.
constexpr int32_t kEnteredThroughJni = -1;

constinit KnownClass infoClass(kInfo);
constinit KnownClass synchronizerClass(kSynchronizer);
constinit KnownField synchronizerOwner(kSynchronizer, "exclusiveOwnerThread", "Ljava/lang/Thread;");
constinit KnownMethod initInfo(kInfo, "<init>",
                               "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                               "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V");

struct StallFigures {
  int64_t count = 0;
  int64_t millis = -1;
};

// Taken while the world is stopped, to be made into objects afterwards.
struct Snapshot {
  Global object;  // Null if there is no such thread.
  int32_t state = 0;
  Global lock;
  Global lockOwner;
  StallFigures blocked;
  StallFigures waited;
  std::vector<StackEntry> stack;
  std::vector<Global> classKeepers;
  std::vector<Global> monitors;
  std::vector<int32_t> monitorDepths;
  std::vector<Global> synchronizers;
};

StallFigures figuresOf(const Stalls& stalls, bool wantsTime) {
  const int64_t nanos =
      stalls.nanos + (stalls.sinceNanos != 0 ? os::monotonicNanos() - stalls.sinceNanos : 0);
  return {.count = static_cast<int64_t>(stalls.count),
          .millis = wantsTime ? nanos / os::kNanosPerMillisecond : -1};
}

int32_t stateOf(const Thread& thread) {
  const ThreadStatus status = ThreadObject(thread.object).status();
  const StackWalk top(thread);
  const bool isInNative = status == ThreadStatus::Runnable && &thread != Thread::current() && !top.done() &&
                          top.method()->kind == MethodKind::Native;
  return std::to_underlying(status) | (isInNative ? kInNativeFlag : 0) |
         (thread.control->isSuspended != 0 ? kSuspendedFlag : 0);
}

void addMonitors(Snapshot& snapshot, const Thread& thread) {
  const auto add = [&](Object* monitor, int32_t depth) {
    // A frame also lists the monitor that its thread has released in order to wait.
    if (!holdsMonitor(thread, monitor)) return;
    snapshot.monitors.emplace_back(monitor);
    snapshot.monitorDepths.push_back(depth);
  };
  int32_t depth = 0;
  for (StackWalk walk = StackWalk::ofCarrier(thread);
       !walk.done() && std::cmp_less(depth, snapshot.stack.size()); walk.next()) {
    if (isHiddenFrame(*walk.method())) continue;
    const std::vector<Object*> monitors = walk.monitors();
    std::for_each(monitors.rbegin(), monitors.rend(), [&](Object* monitor) { add(monitor, depth); });
    ++depth;
  }
  for (Object* monitor : thread.jni->monitors) {
    add(monitor, kEnteredThroughJni);
  }
}

Snapshot snapshotOf(const StoppedWorld& world, const Thread& thread, const ThreadInfoRequest& request) {
  const Obstacle obstacle = obstacleOf(world, thread);
  const bool hasOwner = obstacle.owner != nullptr && (obstacle.owner != &thread || !obstacle.isMonitor);
  Snapshot snapshot{.object = Global(thread.object),
                    .state = stateOf(thread),
                    .lock = Global(obstacle.lock),
                    .lockOwner = Global(hasOwner ? obstacle.owner->object : nullptr),
                    .blocked = figuresOf(thread.control->blocked, request.wantsStallTimes),
                    .waited = figuresOf(thread.control->waited, request.wantsStallTimes),
                    .stack = captureStack(StackWalk::ofCarrier(thread), request.maxDepth)};
  keepClassesOf(snapshot.stack, snapshot.classKeepers);
  if (request.wantsMonitors) addMonitors(snapshot, thread);
  return snapshot;
}

// A lock knows its owner, but a thread does not know its locks: they have to be found in the heap.
void addSynchronizers(const StoppedWorld& world, std::vector<Snapshot>& snapshots) {
  forEachHeapObject(world, [&](Ref object) {
    if (!synchronizerClass.isInstance(object)) return;
    const Ref owner = getField(object, synchronizerOwner);
    if (!owner) return;
    for (Snapshot& snapshot : snapshots) {
      if (snapshot.object.get() == owner) snapshot.synchronizers.emplace_back(object);
    }
  });
}

std::vector<Snapshot> takeSnapshots(Thread& thread, const ThreadInfoRequest& request) {
  const StoppedWorld world(thread);
  std::vector<Snapshot> snapshots;
  if (request.ids) {
    for (const Thread* target : threadsWithIds(world, *request.ids)) {
      snapshots.push_back(target != nullptr ? snapshotOf(world, *target, request) : Snapshot());
    }
  } else {
    for (const Thread* target : world.threads()) {
      if (target->object != nullptr) snapshots.push_back(snapshotOf(world, *target, request));
    }
  }
  if (request.wantsSynchronizers && synchronizerClass.ifLoaded() != nullptr)
    addSynchronizers(world, snapshots);
  return snapshots;
}

Throws<Ref> newObjectArray(Thread& thread, const std::vector<Global>& objects) {
  return newArrayOf(thread, kObjectClass, objects,
                    [](const Global& each) -> Throws<Ref> { return each.get(); });
}

Throws<Ref> newThreadInfo(Thread& thread, const Snapshot& snapshot) {
  if (!snapshot.object.get()) return nullptr;
  const Local stack(thread, TRY(newStackTrace(thread, snapshot.stack)));
  const Local monitors(thread, TRY(newObjectArray(thread, snapshot.monitors)));
  const Local synchronizers(thread, TRY(newObjectArray(thread, snapshot.synchronizers)));
  const Local depths(thread,
                     TRY(newPrimitiveArray(thread, classfile::Type::Int, snapshot.monitorDepths.size())));
  std::ranges::copy(snapshot.monitorDepths, depths->elements<int32_t>().begin());
  return construct(thread, initInfo, Handle(snapshot.object), snapshot.state, Handle(snapshot.lock),
                   Handle(snapshot.lockOwner), snapshot.blocked.count, snapshot.blocked.millis,
                   snapshot.waited.count, snapshot.waited.millis, stack, monitors, depths, synchronizers);
}

}  // namespace

Throws<Ref> newThreadInfos(Thread& thread, const ThreadInfoRequest& request) {
  return newArrayOf(thread, infoClass, takeSnapshots(thread, request),
                    [&](const Snapshot& snapshot) { return newThreadInfo(thread, snapshot); });
}

std::vector<Thread*> threadsWithIds(const StoppedWorld& world, std::span<const int64_t> ids) {
  std::unordered_map<int64_t, Thread*> byId;
  for (Thread* thread : world.threads()) {
    if (thread->object != nullptr) byId.emplace(ThreadObject(thread->object).id(), thread);
  }
  std::vector<Thread*> threads;
  for (const int64_t id : ids) {
    threads.push_back(byId[id]);
  }
  return threads;
}

}  // namespace jkiln
