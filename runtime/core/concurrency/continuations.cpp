#include "runtime/core/concurrency/continuations.h"

#include <csetjmp>
#include <optional>

#include "runtime/code/hooks.h"
#include "runtime/code/stack_walk.h"
#include "runtime/code/tiers.h"
#include "runtime/core/concurrency/blocking.h"
#include "runtime/core/concurrency/frozen_frames.h"
#include "runtime/core/concurrency/monitor.h"
#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/calls.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/frame_edits.h"
#include "runtime/core/objects/objects.h"
#include "runtime/library/release.h"
#include "runtime/library/virtual_thread_object.h"

namespace jkiln {

// One run of a continuation, and the thread's stacks as they were when it began.
//
// A yield skips the C++ frames above this one. It is refused under any call from C++ to Java, so those are
// only the adapters between tiers, and the way from a frame to this file. None of them may own anything.
struct ContinuationEntry {
  Handle continuation;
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
constexpr std::string_view kChunk = "jdk/internal/vm/StackChunk";

constinit const KnownMethod enterMethod(kContinuation, "enter", "(Ljdk/internal/vm/Continuation;Z)V");
constinit const KnownField continuationChunk(kContinuation, "tail", "Ljdk/internal/vm/StackChunk;");
constinit const KnownField continuationScope(kContinuation, "scope", "Ljdk/internal/vm/ContinuationScope;");
constinit const KnownClass chunkClass(kChunk);
constinit const KnownField chunkLockWord(kChunk, "vmlockword", "I");  // Zero unless the frames hold monitors.
constinit const KnownField chunkWait(kChunk, "vmwait", "J");          // It owns an UnmountedWait, or is null.

// Where a jump leads.
enum Landing : uint8_t { Started, Yielded, NeedsMonitor };

// A virtual thread owns its monitors under a lock word of its own, which it keeps only while it holds one.
uint32_t borrowLockWord(Thread& thread, Ref chunk) {
  uint32_t word = chunk ? std::exchange(*chunk->address<uint32_t>(chunkLockWord.offset()), 0) : 0;
  if (word == 0) word = std::exchange(thread.control->spareLockWord, 0);
  return word != 0 ? word : the<ThreadList>().lockWords.take();
}

void giveUpLockWord(Thread& thread, const ContinuationEntry& entry) {
  if (entry.leftWithMonitors) {
    chunkOf(entry.continuation.get())->store<uint32_t>(chunkLockWord.offset(), thread.lockWord);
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
  if (!chunkOf(entry.continuation.get())) {
    setField(entry.continuation, continuationChunk, TRY(newBareInstance(thread, chunkClass)));
  }
  const Local chunk(thread, chunkOf(entry.continuation.get()));
  const FreezeRequest request{
      .base = entry.frame, .mayHoldMonitors = entry.hasOwnLockWord, .awaitedMonitor = awaitedMonitor};
  const Freezing outcome = TRY(freezeFrames(thread, chunk, request));
  if (outcome == Freezing::RefusedForMonitors) return Pinning::Monitor;
  if (outcome == Freezing::RefusedForSize) return Pinning::NativeFrame;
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
  chunkOf(thread.continuation->continuation.get())->store<UnmountedWait*>(chunkWait.offset(), wait);
  return wait;
}

// Null if the thread must stay blocked.
std::unique_ptr<DeoptimizedFrames> thaw(const Thread& thread, ContinuationEntry& entry) {
  const Ref chunk = chunkOf(entry.continuation.get());
  auto* wait = getField<UnmountedWait*>(chunk, chunkWait);
  entry.leftWithMonitors = wait != nullptr && !wait->tryEnter(thread);
  if (entry.leftWithMonitors) return nullptr;

  std::unique_ptr<DeoptimizedFrames> frames = thawFrames(chunk);
  if (wait == nullptr) {
    frames->push(std::to_underlying(Pinning::None));
  } else if (wait->isObjectWait()) {
    // The call is made again, so that an InterruptedException has the frames for its trace.
    entry.wasNotified = wait->wasNotified();
    frames->resume = Resume::Reexecute;
    for (const Slot argument : {Slot(wait->object()), Slot(0), Slot(0)}) {
      frames->push(argument);
    }
  }
  chunk->store<UnmountedWait*>(chunkWait.offset(), nullptr);
  delete wait;
  return frames;
}

[[gnu::noinline]] Throws<> resume(Thread& thread, ContinuationEntry& entry) {
  // The library tells of the end of a mount only where the thread has yielded by its own code.
  if (Hooks* hooks = hooksFor(Hook::Threads); hooks != nullptr && awaitedMonitorOf(entry.continuation.get()))
    hooks->transitionEnds(thread);
  std::unique_ptr<DeoptimizedFrames> frames = thaw(thread, entry);
  if (frames == nullptr) {
    VirtualThreadObject(thread.currentObject).beginBlocking();
    return {};
  }
  ++thread.javaCallDepth;
  const Throws<Slot> result = tiers().interpreter->resume(thread, std::move(frames));
  --thread.javaCallDepth;
  TRY(result);
  return {};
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
  if (hasStarted && !canThaw(thread, chunkOf(continuation.get()))) return throwStackOverflow(thread);
  ContinuationEntry entry{.continuation = continuation,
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
  if (isVirtualThread) thread.mountFrame = entry.frame;
  if (entry.hasOwnLockWord) thread.lockWord = borrowLockWord(thread, chunkOf(continuation.get()));

  const Throws<> result = run(thread, entry, hasStarted);

  if (entry.hasOwnLockWord) giveUpLockWord(thread, entry);
  if (isVirtualThread) thread.mountFrame = nullptr;
  thread.lockWord = carriersLockWord;
  thread.continuation = entry.outer;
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

void pinContinuation(Thread& thread) {
  if (thread.continuation != nullptr) ++thread.continuation->criticalSections;
}

Throws<> unpinContinuation(Thread& thread) {
  if (thread.continuation == nullptr) return {};
  if (thread.continuation->criticalSections == 0)
    return throwNew(thread, "java/lang/IllegalStateException", "Not pinned");
  --thread.continuation->criticalSections;
  return {};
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

Ref chunkOf(Ref continuation) { return getField(continuation, continuationChunk); }

Ref awaitedMonitorOf(Ref continuation) {
  const Ref chunk = chunkOf(continuation);
  const UnmountedWait* wait = chunk ? getField<UnmountedWait*>(chunk, chunkWait) : nullptr;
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
