#pragma once

#include <cstdint>

#include "runtime/base/mutex.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {

struct ThreadCounts {
  int64_t started = 0;
  int32_t live = 0;
  int32_t daemons = 0;
  int32_t peak = 0;
};

// Counts the threads that have a java.lang.Thread.
class ThreadCensus {
 public:
  void add(bool isDaemon);
  void remove(bool isDaemon);
  // At most one may remain.
  void waitForNonDaemons(int32_t mayRemain);

  ThreadCounts counts();
  void resetPeak();

 private:
  Mutex mutex_{LockRank::JavaThreads};
  ConditionVariable fewRemain_;
  ThreadCounts counts_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
