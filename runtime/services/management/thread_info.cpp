#include "runtime/services/management/thread_info.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "runtime/base/os.h"
#include "runtime/code/stack_walk.h"
#include "runtime/core/concurrency/deadlocks.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/library/thread_object.h"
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

constinit const KnownClass infoClass(kInfo);
constinit const KnownClass synchronizerClass(kSynchronizer);
constinit const KnownField synchronizerOwner(kSynchronizer, "exclusiveOwnerThread", "Ljava/lang/Thread;");
constinit const KnownMethod initInfo(
    kInfo, "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
    "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V");

struct StallFigures {
  int64_t count = 0;
  int64_t millis = -1;
};

// Taken while the thread is held, to be made into objects afterwards.
struct Snapshot {
  Global object;  // Null if there is no such thread.
  int32_t state = 0;
  Global lock;
  Global lockOwner;
  StallFigures blocked;
  StallFigures waited;
  StackSnapshot stack;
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
  const bool isInNative =
      status == ThreadStatus::Runnable && &thread != Thread::current() && runningNativeOf(thread) != nullptr;
  return std::to_underlying(status) | (isInNative ? kInNativeFlag : 0) |
         (thread.control->suspensions != 0 ? kSuspendedFlag : 0);
}

void addMonitors(Snapshot& snapshot, const Thread& thread) {
  const auto add = [&](Object* monitor, int32_t depth) {
    // A frame also lists the monitor that its thread has released in order to wait.
    if (!holdsMonitor(thread, monitor)) return;
    snapshot.monitors.emplace_back(monitor);
    snapshot.monitorDepths.push_back(depth);
  };
  for (const StackSnapshot::EnteredMonitor& entered : snapshot.stack.monitors()) {
    add(entered.object.get().get(), entered.depth);
  }
  for (Object* monitor : thread.jniMonitors) {
    add(monitor, kEnteredThroughJni);
  }
}

Snapshot snapshotOf(const ThreadListLock& list, const Thread& thread, const ThreadInfoRequest& request) {
  const Blocker blocker = blockerOf(list, thread);
  const bool hasOwner = blocker.owner != nullptr && (blocker.owner != &thread || !blocker.isMonitor);
  Snapshot snapshot{
      .object = Global(thread.object),
      .state = stateOf(thread),
      .lock = Global(blocker.lock),
      .lockOwner = Global(hasOwner ? blocker.owner->javaThread() : nullptr),
      .blocked = figuresOf(thread.control->blocked, request.wantsStallTimes),
      .waited = figuresOf(thread.control->waited, request.wantsStallTimes),
      .stack = StackSnapshot(StackWalk::ofCarrier(thread), {request.maxDepth, request.wantsMonitors})};
  if (request.wantsMonitors) addMonitors(snapshot, thread);
  return snapshot;
}

void addSynchronizers(const StoppedWorld& world, std::vector<Snapshot>& snapshots) {
  const SynchronizerOwners owners = findSynchronizers(world);
  for (Snapshot& snapshot : snapshots) {
    for (auto [row, end] = owners.equal_range(snapshot.object.get().get()); row != end; ++row) {
      snapshot.synchronizers.emplace_back(row->second);
    }
  }
}

std::vector<Snapshot> snapshotsById(const ThreadListLock& list, const ThreadInfoRequest& request) {
  std::vector<Snapshot> snapshots(request.ids->size());
  handshakeById(list, *request.ids, [&](const Thread& held, size_t index) {
    snapshots[index] = snapshotOf(list, held, request);
  });
  return snapshots;
}

std::vector<Snapshot> takeSnapshots(Thread& thread, const ThreadInfoRequest& request) {
  if (request.ids && !request.wantsSynchronizers) return snapshotsById(ThreadListLock(thread), request);

  // A dump of all threads shows one moment, as tools that look for deadlocks in it need.
  const StoppedWorld world(thread, "ThreadDump");
  std::vector<Snapshot> snapshots;
  if (request.ids) {
    snapshots = snapshotsById(world, request);
  } else {
    for (const Thread* target : world.threads()) {
      if (target->object != nullptr) snapshots.push_back(snapshotOf(world, *target, request));
    }
  }
  if (request.wantsSynchronizers) addSynchronizers(world, snapshots);
  return snapshots;
}

Throws<Ref> newObjectArray(Thread& thread, const std::vector<Global>& objects) {
  return newArrayOf(thread, kObjectClass, objects,
                    [](const Global& each) -> Throws<Ref> { return each.get(); });
}

Throws<Ref> newThreadInfo(Thread& thread, const Snapshot& snapshot) {
  if (!snapshot.object.get()) return nullptr;
  const Local stack(thread, TRY(newStackTrace(thread, snapshot.stack.entries())));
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

std::vector<Thread*> threadsWithIds(const ThreadListLock& list, std::span<const int64_t> ids) {
  // There are mostly far fewer of these than threads.
  std::unordered_map<int64_t, Thread*> byId;
  for (const int64_t id : ids) {
    byId.emplace(id, nullptr);
  }
  for (Thread* thread : list.threads()) {
    Object* object = thread->javaThread();
    const auto wanted = object != nullptr ? byId.find(ThreadObject(object).id()) : byId.end();
    if (wanted != byId.end()) wanted->second = thread;
  }
  std::vector<Thread*> threads(ids.size());
  std::ranges::transform(ids, threads.begin(), [&](int64_t id) { return byId[id]; });
  return threads;
}

void handshakeById(const ThreadListLock& list, std::span<const int64_t> ids,
                   const std::function<void(Thread& held, size_t index)>& operation) {
  std::unordered_multimap<const Thread*, size_t> places;
  std::vector<Thread*> targets;
  for (size_t index = 0; Thread* thread : threadsWithIds(list, ids)) {
    if (thread != nullptr && !places.contains(thread)) targets.push_back(thread);
    places.emplace(thread, index++);
  }
  handshake(list, targets, [&](Thread& held) {
    for (auto [place, end] = places.equal_range(&held); place != end && held.object != nullptr; ++place) {
      operation(held, place->second);
    }
  });
}

// A lock knows its owner, but a thread does not know its locks: they have to be found in the heap.
SynchronizerOwners findSynchronizers(const StoppedWorld& world) {
  SynchronizerOwners owners;
  if (synchronizerClass.ifLoaded() == nullptr) return owners;
  forEachHeapObject(world, [&](Ref object) {
    if (!synchronizerClass.isInstance(object)) return;
    if (const Ref owner = getField(object, synchronizerOwner)) owners.emplace(owner.get(), object.get());
  });
  return owners;
}

}  // namespace jkiln
