#include "runtime/core/concurrency/unblocking.h"

#include "runtime/library/virtual_thread_object.h"
#include "runtime/threads/thread.h"

namespace jkiln {

Ref Unblocker::takeFirst() {
  const MutexLock lock(mutex_);
  if (listed_.empty()) return nullptr;
  const Ref first = listed_.front().get();
  listed_.pop_front();
  return first;
}

void Unblocker::unblock(Ref virtualThread) {
  {
    const MutexLock lock(mutex_);
    listed_.emplace_back(virtualThread);
  }
  hasListed_.give();
}

Ref Unblocker::takeNext(Thread& thread) {
  while (true) {
    if (const Ref virtualThread = takeFirst()) {
      VirtualThreadObject(virtualThread).markAsListed();
      return virtualThread;
    }
    const NativeScope scope(thread);
    hasListed_.take(Deadline());
  }
}

}  // namespace jkiln
