#include "runtime/core/concurrency/continuations.h"

#include <csetjmp>
#include <optional>

#include "runtime/code/hooks.h"
#include "runtime/code/stack_walk.h"
#include "runtime/code/tiers.h"
#include "runtime/core/concurrency/blocking.h"
#include "runtime/core/concurrency/freezing.h"
#include "runtime/core/concurrency/monitor.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/concurrency/stack_chunk.h"
#include "runtime/core/concurrency/thawing.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/frame_edits.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/library/release.h"
#include "runtime/library/virtual_thread_object.h"

namespace jkiln {

// One run of a continuation, and the thread's stacks as they were when it began.
//
// A yield skips the C++ frames above this one. It is refused under any call from C++ to Java, so those are
// only the adapters between tiers, and the way from a frame to this file. None of them may own anything.
struct ContinuationEntry {
  Handle continuation;
  Local& words;
  Local& references;
  FrozenCallers frozen;  // Its handles are of those two.
  bool hasOwnLockWord;
  ContinuationEntry* outer;
  Frame* frame;
  CompiledExit* exit;
  Local* newestLocal;
  size_t lockCount;
  size_t jniMonitorCount;
  uint32_t javaCallDepth;

  uint32_t criticalSections = 0;
  bool leftWithMonitors = false;
  std::optional<bool> wasNotified;  // Set while an Object.wait that has ended is called again.
  jmp_buf jump{};
};

namespace {

using UnmountedWait = Monitor::UnmountedWait;

constexpr std::string_view kContinuation = "jdk/internal/vm/Continuation";

constinit const KnownMethod enterMethod(kContinuation, "enter", "(Ljdk/internal/vm/Continuation;Z)V");
constinit const KnownField continuationScope(kContinuation, "scope", "Ljdk/internal/vm/ContinuationScope;");
constinit const KnownMethod waitMethod("java/lang/Object", "wait0", "(J)V");

StackChunk chunkOf(const ContinuationEntry& entry) { return StackChunk::of(entry.continuation.get()); }

// A freeze may give the chunk larger arrays.
void followChunk(ContinuationEntry& entry) {
  const StackChunk chunk = chunkOf(entry);
  entry.words.set(chunk.words());
  entry.references.set(chunk.references());
}

// Where a jump leads.
enum Landing : uint8_t { Started, Yielded, NeedsMonitor };

// A virtual thread owns its monitors under a lock word of its own, which it keeps only while it holds one.
uint32_t borrowLockWord(Thread& thread, StackChunk chunk) {
  uint32_t word = chunk ? std::exchange(chunk.lockWord(), 0) : 0;
  if (word == 0) word = std::exchange(thread.control->spareLockWord, 0);
  return word != 0 ? word : the<ThreadList>().lockWords.take();
}

void giveUpLockWord(Thread& thread, const ContinuationEntry& entry) {
  if (entry.leftWithMonitors) {
    chunkOf(entry).lockWord() = thread.lockWord;
  } else if (thread.jniMonitors.size() > entry.jniMonitorCount) {
    return;  // The thread has ended without leaving those, so the word stays theirs.
  } else if (const uint32_t surplus = std::exchange(thread.control->spareLockWord, thread.lockWord)) {
    the<ThreadList>().lockWords.giveBack(surplus);
  }
}

Pinning pinningOf(const Thread& thread, const ContinuationEntry& entry) {
  if (entry.criticalSections != 0) return Pinning::CriticalSection;
  if (thread.jniMonitors.size() != entry.jniMonitorCount) return Pinning::Monitor;
  return thread.javaCallDepth != entry.javaCallDepth + 1 ? Pinning::NativeFrame : Pinning::None;
}

// After Pinning::None the caller must leave.
Throws<Pinning> freeze(Thread& thread, Handle awaitedMonitor = {}) {
  ContinuationEntry& entry = *thread.continuation;
  if (const Pinning pinning = pinningOf(thread, entry); pinning != Pinning::None) return pinning;
  const FreezeRequest request{.continuation = entry.continuation,
                              .base = entry.frame,
                              .mayHoldMonitors = entry.hasOwnLockWord,
                              .awaitedMonitor = awaitedMonitor};
  const Throws<Freezing> freezing = freezeFrames(thread, request);
  followChunk(entry);
  const Freezing outcome = TRY(freezing);
  if (outcome == Freezing::RefusedForMonitors) return Pinning::Monitor;
  if (outcome == Freezing::RefusedForSize) return Pinning::NativeFrame;
  settleReentries(thread);
  entry.leftWithMonitors = outcome == Freezing::FrozenWithMonitors;
  return Pinning::None;
}

[[noreturn]] void leave(Thread& thread, Landing landing) {
  ContinuationEntry& entry = *thread.continuation;
  thread.topFrame = entry.frame;
  thread.topExit = entry.exit;
  thread.newestLocal = entry.newestLocal;
  thread.javaCallDepth = entry.javaCallDepth;
  thread.interpreterLocks.resize(entry.lockCount);
  thread.divertedReturns.forgetNewerThan(&entry);
  if (!thread.control->frameEdits.empty()) dropEditsUpTo(thread, &entry);
  _longjmp(entry.jump,
           landing);  // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp): see ContinuationEntry.
}

// Agents that follow monitors are told from the thread's own frames, so it then keeps its carrier.
bool mayUnmountForMonitor(const Thread& thread) {
  return thread.continuation != nullptr && thread.continuation->hasOwnLockWord &&
         thread.currentObject != thread.object &&
         VirtualThreadObject(thread.currentObject).state() == VirtualThreadObject::State::Running &&
         (hooksFor(Hook::Monitors) == nullptr || thread.continuation->wasNotified);
}

// Null if the thread has to keep its carrier, as when the heap has no room for its frames.
UnmountedWait* freezeForMonitor(Thread& thread, Handle object, bool isEntering) {
  const Throws<Pinning> pinning = freeze(thread, isEntering ? object : Handle());
  if (pinning.threw()) takeException(thread);
  if (pinning.threw() || pinning.value() != Pinning::None) return nullptr;
  auto* wait = new UnmountedWait(Monitor::inflate(object.get().get()), thread);
  chunkOf(*thread.continuation).wait() = wait;
  return wait;
}

// The outcome of the newest frame's call, once the thread has the monitor. Object.wait is called again, so
// that an InterruptedException has that in its trace.
Throws<Slot> endWait(Thread& thread, ContinuationEntry& entry, UnmountedWait* wait) {
  const Local object(thread, wait->object());
  if (wait->isObjectWait()) entry.wasNotified = wait->wasNotified();
  delete wait;
  if (!entry.wasNotified) return Slot(0);
  Method* method = TRY(waitMethod.get(thread));
  Slot* arguments = freeSlots(thread);
  arguments[0] = object;
  arguments[1] = 0;
  return tiers().interpreter->run(thread, method, arguments);
}

[[gnu::noinline]] Throws<> resume(Thread& thread, ContinuationEntry& entry) {
  UnmountedWait* wait = chunkOf(entry).wait();
  if (wait != nullptr) {
    // The library tells of the end of a mount only where the thread has yielded by its own code.
    if (Hooks* hooks = hooksFor(Hook::Threads)) hooks->transitionEnds(thread);
    entry.leftWithMonitors = !wait->tryEnter(thread);
    if (entry.leftWithMonitors) {
      VirtualThreadObject(thread.currentObject).beginBlocking();
      return {};
    }
  }
  const StackChunk chunk = chunkOf(entry);
  chunk.wait() = nullptr;
  chunk.setSuspended(false);
  ++thread.javaCallDepth;
  const Throws<> result =
      thawAndRun(thread, entry.frozen,
                 wait != nullptr ? endWait(thread, entry, wait) : Slot(std::to_underlying(Pinning::None)));
  --thread.javaCallDepth;
  return result;
}

[[gnu::noinline]] Throws<> run(Thread& thread, ContinuationEntry& entry, bool hasStarted) {
  switch (_setjmp(entry.jump)) {  // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
    case Yielded: return {};
    case NeedsMonitor: return resume(thread, entry);
    default:
      if (hasStarted) return resume(thread, entry);
      TRY(call(thread, enterMethod, entry.continuation, false));
      return {};
  }
}

}  // namespace

Throws<> enterContinuation(Thread& thread, Handle continuation, bool hasStarted, bool isVirtualThread) {
  const StackChunk chunk = StackChunk::of(continuation.get());
  if (chunk && !fitsValueStack(thread, freeSlots(thread) + chunk.largestFrameSlots()))
    return throwStackOverflow(thread);
  Local words(thread, chunk.words());
  Local references(thread, chunk.references());
  ContinuationEntry entry{.continuation = continuation,
                          .words = words,
                          .references = references,
                          .frozen = {.outer = thread.frozenCallers,
                                     .base = thread.topFrame,
                                     .words = words,
                                     .references = references},
                          .hasOwnLockWord = isVirtualThread && jdkRelease().unmountsWithMonitors,
                          .outer = thread.continuation,
                          .frame = thread.topFrame,
                          .exit = thread.topExit,
                          .newestLocal = thread.newestLocal,
                          .lockCount = thread.interpreterLocks.size(),
                          .jniMonitorCount = thread.jniMonitors.size(),
                          .javaCallDepth = thread.javaCallDepth};
  const uint32_t carriersLockWord = thread.lockWord;
  thread.continuation = &entry;
  thread.frozenCallers = &entry.frozen;
  if (isVirtualThread) thread.mountFrame = entry.frame;
  if (entry.hasOwnLockWord) thread.lockWord = borrowLockWord(thread, chunk);

  const Throws<> result = run(thread, entry, hasStarted);

  if (entry.hasOwnLockWord) giveUpLockWord(thread, entry);
  if (isVirtualThread) thread.mountFrame = nullptr;
  thread.lockWord = carriersLockWord;
  thread.continuation = entry.outer;
  thread.frozenCallers = entry.frozen.outer;
  return result;
}

Throws<Pinning> yieldContinuation(Thread& thread) {
  if (const Pinning pinning = TRY(freeze(thread)); pinning != Pinning::None) return pinning;
  leave(thread, Yielded);
}

Pinning findPinning(Thread& thread, Handle scope) {
  StackWalk walk(thread);
  uint32_t javaCallDepth = thread.javaCallDepth;
  for (const ContinuationEntry* entry = thread.continuation; entry != nullptr; entry = entry->outer) {
    if (entry->criticalSections != 0) return Pinning::CriticalSection;
    if (std::exchange(javaCallDepth, entry->javaCallDepth) != entry->javaCallDepth + 1)
      return Pinning::NativeFrame;
    for (; !walk.done() && walk.method() != entry->frame->method(); walk.next()) {
      if (!entry->hasOwnLockWord && !walk.monitors().empty()) return Pinning::Monitor;
    }
    if (walk.done() || getField(entry->continuation.get(), continuationScope) == scope.get()) break;
    walk.next();
  }
  return Pinning::None;
}

Pinning presentPinning(const Thread& thread) {
  return thread.continuation != nullptr ? pinningOf(thread, *thread.continuation) : Pinning::None;
}

void pinContinuation(Thread& thread) {
  if (thread.continuation != nullptr) ++thread.continuation->criticalSections;
}

bool tryUnpinContinuation(Thread& thread) {
  if (thread.continuation == nullptr) return true;
  if (thread.continuation->criticalSections == 0) return false;
  --thread.continuation->criticalSections;
  return true;
}

Throws<> unpinContinuation(Thread& thread) {
  if (tryUnpinContinuation(thread)) return {};
  return throwNew(thread, "java/lang/IllegalStateException", "Not pinned");
}

void enterMonitorOfFrame(Thread& thread, Handle object) {
  if (tryEnterMonitor(thread, object.get().get())) return;
  if (mayUnmountForMonitor(thread)) {
    if (Monitor::inflate(object.get().get()).tryHardToEnter(thread)) return;
    const bool isInBytecode = StackWalk(thread).method()->kind == MethodKind::Bytecode;
    if (isInBytecode && freezeForMonitor(thread, object, /*isEntering=*/true) != nullptr)
      leave(thread, NeedsMonitor);
  }
  enterMonitor(thread, object);
}

Throws<> waitOrUnmount(Thread& thread, Handle object, int64_t millis) {
  if (!mayUnmountForMonitor(thread)) return waitOnMonitor(thread, object, millis);
  if (const std::optional<bool> wasNotified = std::exchange(thread.continuation->wasNotified, std::nullopt)) {
    return *wasNotified ? Throws<>() : throwIfDisturbed(thread);
  }
  const bool mayBegin = millis >= 0 && holdsMonitor(thread, object.get()) && !isDisturbed(thread);
  UnmountedWait* wait = mayBegin ? freezeForMonitor(thread, object, /*isEntering=*/false) : nullptr;
  if (wait == nullptr) return waitOnMonitor(thread, object, millis);
  VirtualThreadObject(thread.currentObject).beginWaiting(millis);
  wait->awaitNotification();
  leave(thread, Yielded);
}

Ref awaitedMonitorOf(Ref continuation) {
  const StackChunk chunk = StackChunk::of(continuation);
  const UnmountedWait* wait = chunk ? chunk.wait() : nullptr;
  return wait != nullptr ? wait->object() : nullptr;
}

bool isRunning(const Thread& thread, Ref continuation) {
  for (const ContinuationEntry* entry = thread.continuation; entry != nullptr; entry = entry->outer) {
    if (entry->continuation.get() == continuation)
      return thread.topFrame != entry->frame || thread.topExit != entry->exit;
  }
  return false;
}

}  // namespace jkiln
