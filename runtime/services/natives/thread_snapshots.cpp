// One thread's stack and locks at one moment, whether it is a platform thread or a virtual one.
#include <optional>

#include "runtime/base/settings.h"
#include "runtime/core/concurrency/continuations.h"
#include "runtime/core/concurrency/stack_chunk.h"
#include "runtime/core/objects/objects.h"
#include "runtime/core/objects/throwables.h"
#include "runtime/library/virtual_thread_object.h"
#include "runtime/services/natives/natives.h"
#include "runtime/threads/stopping.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kSnapshot = "jdk/internal/vm/ThreadSnapshot";
constexpr std::string_view kLock = "jdk/internal/vm/ThreadSnapshot$ThreadLock";

constinit const KnownField threadName(kThread, "name", "Ljava/lang/String;");
constinit const KnownClass snapshotClass(kSnapshot);
constinit const KnownField snapshotName(kSnapshot, "name", "Ljava/lang/String;");
constinit const KnownField snapshotStatus(kSnapshot, "threadStatus", "I");
constinit const KnownField snapshotCarrier(kSnapshot, "carrierThread", "Ljava/lang/Thread;");
constinit const KnownField snapshotTrace(kSnapshot, "stackTrace", "[Ljava/lang/StackTraceElement;");
constinit const KnownField snapshotLocks(kSnapshot, "locks", "[Ljdk/internal/vm/ThreadSnapshot$ThreadLock;");
constinit const KnownField snapshotBlockerKind(kSnapshot, "blockerTypeOrdinal", "I");
constinit const KnownField snapshotBlocker(kSnapshot, "blockerObject", "Ljava/lang/Object;");
constinit const KnownClass lockClass(kLock);
constinit const KnownField lockDepth(kLock, "depth", "I");
constinit const KnownField lockObject(kLock, "obj", "Ljava/lang/Object;");

// ThreadSnapshot.BlockerLockType.
enum class BlockerKind : int32_t { ParkBlocker, WaitingToLock, WaitingOn };

struct Snapshot {
  ThreadStatus status;
  Global awaitedMonitor;
  Global carrier;
  StackSnapshot stack;
};

StackSnapshot::Limits stackLimits() {
  const unsigned mostFrames = vmOptions().maxStackTraceDepth;
  return {.depth = mostFrames != 0 ? mostFrames : SIZE_MAX, .wantsMonitors = true};
}

// Nothing unless `held` is that thread, or carries it.
std::optional<Snapshot> findOn(const Thread& held, Ref object) {
  const bool isCarried = object != held.object;
  if (isCarried && (object != held.currentObject || held.mountFrame == nullptr)) return std::nullopt;
  return Snapshot{
      .status = ThreadObject(held.object).status(),
      .awaitedMonitor = Global(held.control->awaitedMonitor),
      .carrier = Global(isCarried ? held.object : nullptr),
      .stack = StackSnapshot(isCarried ? StackWalk(held) : StackWalk::ofCarrier(held), stackLimits())};
}

std::optional<Snapshot> findByHandshake(Thread& thread, Handle target) {
  const ThreadListLock list(thread);
  const Ref platform =
      VirtualThreadObject::isOne(target.get()) ? VirtualThreadObject(target.get()).carrier() : target.get();
  std::optional<Snapshot> snapshot;
  if (ThreadControl* control = platform ? ThreadObject(platform).control() : nullptr)
    handshake(list, control->thread, [&](const Thread& held) { snapshot = findOn(held, target.get()); });
  return snapshot;
}

// Any carrier might mount it, so all are stopped.
std::optional<Snapshot> findUnmounted(Thread& thread, Handle target) {
  const StoppedWorld world(thread);
  for (const Thread* other : world.threads()) {
    if (std::optional<Snapshot> snapshot = findOn(*other, target.get())) return snapshot;
  }
  const VirtualThreadObject object(target.get());
  if (object.status() == ThreadStatus::New || object.status() == ThreadStatus::Terminated)
    return std::nullopt;
  Snapshot snapshot{.status = object.status(),
                    .awaitedMonitor = Global(awaitedMonitorOf(object.continuation())),
                    .stack = StackSnapshot(stackLimits())};
  for (const FrozenFrame& frame : StackChunk::of(object.continuation()).frames()) {
    snapshot.stack.addFrame({frame.body, frame.bci}, frame.monitors);
  }
  return snapshot;
}

std::optional<Snapshot> takeSnapshot(Thread& thread, Handle target) {
  std::optional<Snapshot> snapshot = findByHandshake(thread, target);
  return snapshot || !VirtualThreadObject::isOne(target.get()) ? std::move(snapshot)
                                                               : findUnmounted(thread, target);
}

Throws<Ref> getStackTrace(Thread& thread, Handle self) {
  const std::optional<Snapshot> snapshot = takeSnapshot(thread, self);
  return snapshot ? newStackTrace(thread, snapshot->stack.entries()) : Ref();
}

Throws<Ref> newLock(Thread& thread, const StackSnapshot::EnteredMonitor& held) {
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
  setField(result, snapshotTrace, TRY(newStackTrace(thread, snapshot->stack.entries())));
  std::vector<const StackSnapshot::EnteredMonitor*> locks;
  for (const StackSnapshot::EnteredMonitor& entered : snapshot->stack.monitors()) {
    if (entered.object.get() != snapshot->awaitedMonitor.get()) locks.push_back(&entered);
  }
  const auto makeLock = [&](const StackSnapshot::EnteredMonitor* held) { return newLock(thread, *held); };
  setField(result, snapshotLocks, TRY(newArrayOf(thread, lockClass, locks, makeLock)));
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
