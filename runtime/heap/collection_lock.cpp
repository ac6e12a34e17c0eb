#include "runtime/heap/collection_lock.h"

#include <atomic>
#include <mutex>

#include "runtime/heap/heap.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/thread.h"
#include "runtime/threads/threads.h"

namespace jkiln {
namespace {

constexpr uint32_t kClosed = 1U << 31;

std::mutex collectorMutex;
// The number of threads in critical regions, with kClosed while a collection wants no more.
std::atomic<uint32_t> gate = 0;
// A critical region lies within one native call, which never changes its OS thread.
thread_local unsigned criticalDepth = 0;

}  // namespace

CollectionLock::CollectionLock(Thread& thread) : isNeeded_(!StoppedWorld::isHeldBy(thread)) {
  if (!isNeeded_) return;
  const NativeScope scope(thread);
  collectorMutex.lock();
  for (uint32_t seen = gate |= kClosed; seen != kClosed; seen = gate) {
    futexWait(&gate, seen);
  }
}

CollectionLock::~CollectionLock() {
  if (!isNeeded_) return;
  gate = 0;
  futexWake(&gate);
  collectorMutex.unlock();
}

bool CollectionLock::isObtainable(const Thread& thread) {
  return criticalDepth == 0 && (!StoppedWorld::isHeldBy(thread) || (gate & ~kClosed) == 0);
}

void enterCriticalRegion(Thread& thread) {
  Ref::expireAll();
  if (criticalDepth++ != 0) return;
  if (StoppedWorld::isHeldBy(thread)) gate &= ~kClosed;
  for (uint32_t seen = gate; (seen & kClosed) != 0 || !gate.compare_exchange_weak(seen, seen + 1);
       seen = gate) {
    if ((seen & kClosed) == 0) continue;
    const NativeScope scope(thread);
    futexWait(&gate, seen);
  }
}

void leaveCriticalRegion() {
  if (criticalDepth == 0) return;
  if (--criticalDepth != 0) return;
  if (--gate == kClosed) futexWake(&gate);
}

}  // namespace jkiln
