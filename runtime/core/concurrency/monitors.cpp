#include "runtime/core/concurrency/monitors.h"

#include "runtime/base/settings.h"
#include "runtime/code/hooks.h"
#include "runtime/core/concurrency/blocking.h"
#include "runtime/core/concurrency/monitor_table.h"
#include "runtime/core/execution/exceptions.h"

namespace jkiln {
namespace {

constexpr unsigned kHashBits = 32 - status::kPayloadShift;

uint32_t tagOf(uint32_t word) { return word & status::kTagMask; }

bool isThinLockOf(const Thread& thread, uint32_t word) { return (word & ~kThinEntryMask) == thread.lockWord; }

// Never 0, which a Monitor reads as no hash.
uint32_t newHash(Thread& thread) {
  uint32_t hash = 0;
  while (hash == 0) {
    // The high bits of a linear congruential generator, with Knuth's MMIX constants.
    uint64_t& state = thread.control->hashState;
    state = state * 6364136223846793005U + 1442695040888963407U;
    hash = static_cast<uint32_t>(state >> (64 - kHashBits));
  }
  return hash;
}

// Most locks are held for a moment. One that is waited out stays thin, and compiled code enters it inline.
bool spinOnThinLock(Thread& thread, Object* object) {
  constexpr unsigned kTurns = 4;
  constexpr unsigned kPausesPerTurn = 8;
  if (vmOptions().threads.processorCount == 1) return false;
  for (unsigned turn = 0; turn < kTurns; ++turn) {
    if (tagOf(object->status().load(std::memory_order_relaxed)) == status::kMonitor) return false;
    pauseProcessor(kPausesPerTurn);
    if (tryEnterMonitor(thread, object)) return true;
  }
  return false;
}

// Out of line, so that the usual paths of its caller save no register.
[[gnu::noinline]] bool inflateAndTryEnter(Thread& thread, Object* object) {
  return Monitor::inflate(object).tryEnter(thread);
}

Throws<> requireOwnership(Thread& thread, Handle object) {
  if (holdsMonitor(thread, object.get())) return {};
  return throwNew(thread, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

}  // namespace

uint32_t lockOwnerOf(Object* object) {
  const uint32_t word = object->status().load(std::memory_order_acquire);
  if (tagOf(word) == status::kMonitor) return monitorOf(word).owner();
  return tagOf(word) == status::kThinLock ? word & ~kThinEntryMask : 0;
}

bool tryEnterMonitor(Thread& thread, Object* object) {
  uint32_t word = object->status().load(std::memory_order_acquire);
  if (tagOf(word) == status::kMonitor) {
    if (thread.monitorStatusLimit == 0) the<MonitorTable>().showTo(thread);
    return monitorOf(word).tryEnter(thread);
  }
  while (word == 0 || (isThinLockOf(thread, word) && (word & kThinEntryMask) != kThinEntryMask)) {
    if (object->status().compare_exchange_weak(word, word == 0 ? thread.lockWord : word + kThinEntryUnit))
      return true;
  }
  if (tagOf(word) == status::kThinLock && !isThinLockOf(thread, word)) return false;
  return inflateAndTryEnter(thread, object);
}

void enterMonitor(Thread& thread, Handle object) {
  Ref::expireAll();
  Object* target = object.get().get();
  if (tryEnterMonitor(thread, target) || spinOnThinLock(thread, target)) return;
  Monitor::inflate(target).enter(thread);
}

bool exitMonitor(Thread& thread, Object* object) {
  if (tryUndoReentry(thread, object)) return true;
  uint32_t word = object->status().load(std::memory_order_acquire);
  while (isThinLockOf(thread, word)) {
    if (object->status().compare_exchange_weak(word, word == thread.lockWord ? 0 : word - kThinEntryUnit))
      return true;
  }
  if (tagOf(word) != status::kMonitor) return false;
  Monitor& monitor = monitorOf(word);
  if (monitor.owner() != thread.lockWord) return false;
  monitor.exit();
  return true;
}

bool holdsMonitor(const Thread& thread, Ref object) { return lockOwnerOf(object.get()) == thread.lockWord; }

void settleReentries(Thread& thread) {
  if (thread.reentries != 0)
    Monitor::inflate(thread.reentered).addEntries(std::exchange(thread.reentries, 0));
}

Throws<> waitOnMonitor(Thread& thread, Handle object, int64_t millis) {
  if (millis < 0) return throwNew(thread, "java/lang/IllegalArgumentException", "timeout value is negative");
  TRY(requireOwnership(thread, object));
  if (Hooks* hooks = hooksFor(Hook::Monitors)) hooks->waitBegins(thread, object, millis);
  TRY(throwIfDisturbed(thread));
  const Deadline deadline = millis == 0 ? Deadline() : Deadline::afterMillis(millis);
  settleReentries(thread);
  const bool wasNotified = Monitor::inflate(object.get().get()).wait(thread, deadline, /*isVisible=*/true);
  // JLS 17.2.4: a notification must not be lost to an interrupt, which therefore stays pending.
  return wasNotified ? Throws<>() : throwIfDisturbed(thread);
}

void waitUninterruptibly(Thread& thread, Handle object) {
  JKILN_ASSERT(holdsMonitor(thread, object.get()));
  settleReentries(thread);
  Monitor::inflate(object.get().get()).wait(thread, Deadline(), /*isVisible=*/false);
}

Throws<> notifyMonitor(Thread& thread, Handle object, bool all) {
  TRY(requireOwnership(thread, object));
  // Nobody waits on a thin lock.
  const uint32_t word = object->status().load(std::memory_order_acquire);
  if (tagOf(word) == status::kMonitor) monitorOf(word).notify(all);
  return {};
}

int32_t identityHash(Thread& thread, Object* object) {
  uint32_t word = object->status().load(std::memory_order_acquire);
  if (word == 0) {
    const uint32_t hashed = newHash(thread) << status::kPayloadShift | status::kHashed;
    if (object->status().compare_exchange_strong(word, hashed)) word = hashed;
  }
  if (tagOf(word) == status::kHashed) return static_cast<int32_t>(word >> status::kPayloadShift);

  std::atomic<uint32_t>& hash = Monitor::inflate(object).hash();
  if (uint32_t none = 0; hash.load() == none) hash.compare_exchange_strong(none, newHash(thread));
  return static_cast<int32_t>(hash.load());
}

}  // namespace jkiln
