// One thread's stack and locks at one moment, whether it is a platform thread or a virtual one.
#include <optional>

#include "runtime/execution/backtrace.h"
#include "runtime/execution/frozen_frames.h"
#include "runtime/jdk/natives.h"
#include "runtime/jdk/objects.h"
#include "runtime/jdk/throwables.h"
#include "runtime/jdk/virtual_thread_object.h"
#include "runtime/support/options.h"
#include "runtime/threads/continuations.h"
#include "runtime/threads/thread_control.h"
#include "runtime/threads/threads.h"
#include "runtime/vm.h"

namespace jkiln {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kSnapshot = "jdk/internal/vm/ThreadSnapshot";
constexpr std::string_view kLock = "jdk/internal/vm/ThreadSnapshot$ThreadLock";

constinit KnownField threadName(kThread, "name", "Ljava/lang/String;");
constinit KnownClass snapshotClass(kSnapshot);
constinit KnownField snapshotName(kSnapshot, "name", "Ljava/lang/String;");
constinit KnownField snapshotStatus(kSnapshot, "threadStatus", "I");
constinit KnownField snapshotCarrier(kSnapshot, "carrierThread", "Ljava/lang/Thread;");
constinit KnownField snapshotTrace(kSnapshot, "stackTrace", "[Ljava/lang/StackTraceElement;");
constinit KnownField snapshotLocks(kSnapshot, "locks", "[Ljdk/internal/vm/ThreadSnapshot$ThreadLock;");
constinit KnownField snapshotBlockerKind(kSnapshot, "blockerTypeOrdinal", "I");
constinit KnownField snapshotBlocker(kSnapshot, "blockerObject", "Ljava/lang/Object;");
constinit KnownClass lockClass(kLock);
constinit KnownField lockDepth(kLock, "depth", "I");
constinit KnownField lockObject(kLock, "obj", "Ljava/lang/Object;");

// ThreadSnapshot.BlockerLockType.
enum class BlockerKind : int32_t { ParkBlocker, WaitingToLock, WaitingOn };

struct Snapshot {
  struct Lock {
    int32_t depth;
    Global object;
  };

  ThreadStatus status;
  Global awaitedMonitor;
  Global carrier{nullptr};
  std::vector<StackEntry> stack;
  std::vector<Lock> locks;
  std::vector<Global> classKeepers;

  void addFrame(Method* method, uint32_t bci, const std::vector<Object*>& monitors) {
    const unsigned mostFrames = vmOptions().maxStackTraceDepth;
    if (isHiddenFrame(*method) || (mostFrames != 0 && stack.size() == mostFrames)) return;
    for (size_t index = monitors.size(); index-- > 0;) {
      if (awaitedMonitor.get() != monitors[index])
        locks.push_back({static_cast<int32_t>(stack.size()), Global(monitors[index])});
    }
    stack.push_back({method, bci});
  }
};

Snapshot snapshotOfRunning(const Thread& thread, StackWalk walk) {
  Snapshot snapshot{.status = ThreadObject(thread.object).status(),
                    .awaitedMonitor = Global(thread.control->awaitedMonitor)};
  for (; !walk.done(); walk.next()) {
    snapshot.addFrame(walk.method(), walk.bci(), walk.monitors());
  }
  return snapshot;
}

// Nothing unless the thread is alive and has a stack of the system.
std::optional<Snapshot> findRunning(const StoppedWorld& world, Ref object) {
  for (const Thread* other : world.threads()) {
    if (object == other->object) return snapshotOfRunning(*other, StackWalk::ofCarrier(*other));
    if (object != other->currentObject || other->mountFrame == nullptr) continue;
    Snapshot snapshot = snapshotOfRunning(*other, StackWalk(*other));
    snapshot.carrier = Global(other->object);
    return snapshot;
  }
  return std::nullopt;
}

std::optional<Snapshot> findUnmounted(Ref object) {
  if (!VirtualThreadObject::isOne(object)) return std::nullopt;
  const VirtualThreadObject thread(object);
  if (thread.status() == ThreadStatus::New || thread.status() == ThreadStatus::Terminated)
    return std::nullopt;
  Snapshot snapshot{.status = thread.status(),
                    .awaitedMonitor = Global(awaitedMonitorOf(thread.continuation()))};
  for (const FrozenFrame& frame : frozenFramesOf(chunkOf(thread.continuation()))) {
    snapshot.addFrame(frame.method, frame.bci, frame.monitors);
  }
  return snapshot;
}

std::optional<Snapshot> takeSnapshot(Thread& thread, Handle target) {
  const StoppedWorld world(thread);
  std::optional<Snapshot> snapshot = findRunning(world, target.get());
  if (!snapshot) snapshot = findUnmounted(target.get());
  if (snapshot) keepClassesOf(snapshot->stack, snapshot->classKeepers);
  return snapshot;
}

Throws<Ref> getStackTrace(Thread& thread, Handle self) {
  const std::optional<Snapshot> snapshot = takeSnapshot(thread, self);
  return snapshot ? newStackTrace(thread, snapshot->stack) : Ref();
}

Throws<Ref> newLock(Thread& thread, const Snapshot::Lock& held) {
  const Ref lock = TRY(newBareInstance(thread, lockClass));
  lock->store<int32_t>(lockDepth.offset(), held.depth);
  lock->storeRef(lockObject.offset(), held.object.get());
  return lock;
}

Throws<Ref> createSnapshot(Thread& thread, Handle target) {
  const std::optional<Snapshot> snapshot = takeSnapshot(thread, target);
  if (!snapshot) return Ref();
  const Local result(thread, TRY(newBareInstance(thread, snapshotClass)));
  setField(result, snapshotName, getField(target.get(), threadName));
  setField<ThreadStatus>(result, snapshotStatus, snapshot->status);
  setField(result, snapshotCarrier, snapshot->carrier.get());
  setField(result, snapshotTrace, TRY(newStackTrace(thread, snapshot->stack)));
  const auto makeLock = [&](const Snapshot::Lock& held) { return newLock(thread, held); };
  setField(result, snapshotLocks, TRY(newArrayOf(thread, lockClass, snapshot->locks, makeLock)));
  if (snapshot->awaitedMonitor.get()) {
    const bool isBlocked = snapshot->status == ThreadStatus::Blocked;
    setField<BlockerKind>(result, snapshotBlockerKind,
                          isBlocked ? BlockerKind::WaitingToLock : BlockerKind::WaitingOn);
    setField(result, snapshotBlocker, snapshot->awaitedMonitor.get());
  } else {
    setField<BlockerKind>(result, snapshotBlockerKind, BlockerKind::ParkBlocker);
    setField(result, snapshotBlocker, ThreadObject(target.get()).parkBlocker());
  }
  return result.get();
}

constexpr std::array kNatives = {
    native<getStackTrace>(kThread, "getStackTrace0"),
    native<createSnapshot>(kSnapshot, "create"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
