#pragma once

#include <atomic>

namespace jkiln {

class Thread;

// Something that compiled code may rely on, and that is true until it stops being so, for good.
class Assumption {
 public:
  bool holds() const { return !broken_.load(std::memory_order_acquire); }

  // Call it before the change that makes it false can be seen. When it returns, no thread will run another
  // instruction of code that relied on it. It may stop the world, so hold no plain mutex.
  void abandon(Thread& thread);

 private:
  std::atomic<bool> broken_ = false;
};

}  // namespace jkiln
