#pragma once

#include <cstdint>
#include <vector>

#include "runtime/base/mutex.h"

namespace jkiln {

// What names the owner of a monitor: see Thread::lockWord.
class LockWords {
 public:
  // One that no thread has.
  uint32_t take();
  // It owns no monitor.
  void giveBack(uint32_t word);

 private:
  Mutex mutex_{LockRank::LockWords};
  uint32_t lastOwner_ GUARDED_BY(mutex_) = 0;
  std::vector<uint32_t> returned_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
