#include "runtime/core/concurrency/thread_census.h"

#include <algorithm>

namespace jkiln {

void ThreadCensus::add(bool isDaemon) {
  const MutexLock lock(mutex_);
  ++counts_.started;
  counts_.peak = std::max(counts_.peak, ++counts_.live);
  if (isDaemon) ++counts_.daemons;
}

void ThreadCensus::remove(bool isDaemon) {
  const MutexLock lock(mutex_);
  --counts_.live;
  if (isDaemon) --counts_.daemons;
  if (counts_.live - counts_.daemons <= 1) fewRemain_.notifyAll();
}

void ThreadCensus::waitForNonDaemons(int32_t mayRemain) {
  const MutexLock lock(mutex_);
  while (counts_.live - counts_.daemons > mayRemain) {
    fewRemain_.wait(mutex_);
  }
}

ThreadCounts ThreadCensus::counts() {
  const MutexLock lock(mutex_);
  return counts_;
}

void ThreadCensus::resetPeak() {
  const MutexLock lock(mutex_);
  counts_.peak = counts_.live;
}

}  // namespace jkiln
