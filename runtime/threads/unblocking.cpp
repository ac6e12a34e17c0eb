#include "runtime/threads/unblocking.h"

#include <list>
#include <mutex>

#include "runtime/jdk/virtual_thread_object.h"
#include "runtime/threads/futex.h"

namespace jkiln {
namespace {

std::mutex mutex;
std::list<Global> listed;
Permit hasListed;

Ref takeFirst() {
  const std::scoped_lock lock(mutex);
  if (listed.empty()) return nullptr;
  const Ref first = listed.front().get();
  listed.pop_front();
  return first;
}

}  // namespace

void unblock(Ref virtualThread) {
  {
    const std::scoped_lock lock(mutex);
    listed.emplace_back(virtualThread);
  }
  hasListed.give();
}

Ref takeThreadToUnblock(Thread& thread) {
  while (true) {
    if (const Ref virtualThread = takeFirst()) {
      VirtualThreadObject(virtualThread).markAsListed();
      return virtualThread;
    }
    const NativeScope scope(thread);
    hasListed.take(Deadline());
  }
}

}  // namespace jkiln
