#pragma once

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"

namespace jkiln {

class Thread;

struct CollectionMutex : Part<CollectionMutex> {
  Mutex mutex{LockRank::Collection};
};

// The right to collect, which one thread holds at a time. A thread waits for it in the Native state.
class CollectionLock {
 public:
  explicit CollectionLock(Thread& thread) NO_LOCK_ANALYSIS;
  CollectionLock(const CollectionLock&) = delete;
  CollectionLock& operator=(const CollectionLock&) = delete;
  ~CollectionLock() NO_LOCK_ANALYSIS;

 private:
  // Not by an exit handler: the other threads have been stopped for good, and one may be holding it.
  const bool isNeeded_;
};

}  // namespace jkiln
