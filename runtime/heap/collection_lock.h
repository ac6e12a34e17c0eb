#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/base/mutex.h"
#include "runtime/base/part.h"

namespace jkiln {

class Thread;

// Keeps collections and JNI's critical regions, in which no object moves, apart from each other.
class CollectionGate : public Part<CollectionGate> {
 public:
  // Regions nest. Entering needs the Java state and may wait out a collection, so read a handle afterwards.
  // Leaving may be done in any state.
  void enterCriticalRegion(Thread& thread);
  void leaveCriticalRegion(Thread& thread);

 private:
  friend class CollectionLock;

  static constexpr uint32_t kClosed = 1U << 31;

  Mutex mutex_{LockRank::Collection};
  // The number of threads in critical regions, with kClosed while a collection wants no more.
  std::atomic<uint32_t> state_ = 0;
};

// The right to collect, which one thread holds at a time. While it is held, no thread is in a JNI critical
// region. A thread waits for it in the Native state.
class CollectionLock {
 public:
  explicit CollectionLock(Thread& thread) NO_LOCK_ANALYSIS;
  CollectionLock(const CollectionLock&) = delete;
  CollectionLock& operator=(const CollectionLock&) = delete;
  ~CollectionLock() NO_LOCK_ANALYSIS;

  // False where the thread would wait for ever: in a critical region, or if it has stopped another in one.
  static bool isObtainable(const Thread& thread);

 private:
  CollectionGate& gate_ = the<CollectionGate>();
  // Not by an exit handler: the other threads have been stopped for good, and one may be holding it.
  const bool isNeeded_;
};

}  // namespace jkiln
