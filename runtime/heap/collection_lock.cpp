#include "runtime/heap/collection_lock.h"

#include "runtime/threads/stopping.h"

namespace jkiln {

CollectionLock::CollectionLock(Thread& thread) : isNeeded_(!StoppedWorld::isHeldBy(thread)) {
  if (!isNeeded_) return;
  const NativeScope scope(thread);
  the<CollectionMutex>().mutex.lock();
}

CollectionLock::~CollectionLock() {
  if (isNeeded_) the<CollectionMutex>().mutex.unlock();
}

}  // namespace jkiln
