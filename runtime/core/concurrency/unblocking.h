#pragma once

#include <deque>

#include "runtime/base/futex.h"
#include "runtime/base/mutex.h"
#include "runtime/base/part.h"
#include "runtime/heap/global.h"

namespace jkiln {

class Thread;

// Only the library can schedule a virtual thread, and leaving a monitor cannot run Java code. So a thread of
// the library does it, for those that are listed here.
class Unblocker : public Part<Unblocker> {
 public:
  // It cannot collect.
  void unblock(Ref virtualThread);
  // Waits until there is one.
  Ref takeNext(Thread& thread);

 private:
  Ref takeFirst();

  Mutex mutex_{LockRank::Unblocker};
  std::deque<Global> listed_ GUARDED_BY(mutex_);
  Permit hasListed_;
};

}  // namespace jkiln
