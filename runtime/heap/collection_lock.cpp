#include "runtime/heap/collection_lock.h"

#include "runtime/base/futex.h"
#include "runtime/threads/stopping.h"

namespace jkiln {

CollectionLock::CollectionLock(Thread& thread) : isNeeded_(!StoppedWorld::isHeldBy(thread)) {
  if (!isNeeded_) return;
  const NativeScope scope(thread);
  gate_.mutex_.lock();
  for (uint32_t seen = gate_.state_ |= CollectionGate::kClosed; seen != CollectionGate::kClosed;
       seen = gate_.state_) {
    futexWait(&gate_.state_, seen);
  }
}

CollectionLock::~CollectionLock() {
  if (!isNeeded_) return;
  gate_.state_ = 0;
  futexWake(&gate_.state_);
  gate_.mutex_.unlock();
}

bool CollectionLock::isObtainable(const Thread& thread) {
  return thread.control->criticalDepth == 0 &&
         (!StoppedWorld::isHeldBy(thread) || (the<CollectionGate>().state_ & ~CollectionGate::kClosed) == 0);
}

void CollectionGate::enterCriticalRegion(Thread& thread) {
  Ref::expireAll();
  if (thread.control->criticalDepth++ != 0) return;
  if (StoppedWorld::isHeldBy(thread)) state_ &= ~kClosed;
  for (uint32_t seen = state_; (seen & kClosed) != 0 || !state_.compare_exchange_weak(seen, seen + 1);
       seen = state_) {
    if ((seen & kClosed) == 0) continue;
    const NativeScope scope(thread);
    futexWait(&state_, seen);
  }
}

void CollectionGate::leaveCriticalRegion(Thread& thread) {
  if (thread.control->criticalDepth == 0) return;
  if (--thread.control->criticalDepth != 0) return;
  if (--state_ == kClosed) futexWake(&state_);
}

}  // namespace jkiln
