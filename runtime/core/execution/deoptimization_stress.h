#pragma once

#include <atomic>
#include <random>

#include "runtime/base/mutex.h"
#include "runtime/base/options.h"
#include "runtime/base/part.h"

namespace jkiln {

class Thread;

// -XX:Stress=deopt.
class DeoptimizationStress : public Part<DeoptimizationStress> {
 public:
  explicit DeoptimizationStress(const StressOptions& options);

  bool isOn() const { return isOn_; }
  // Sometimes diverts one of the thread's frames.
  void onExit(Thread& thread);

 private:
  void rewind() REQUIRES(mutex_);
  bool divertOneFrame(Thread& thread) REQUIRES(mutex_);
  void startTicker();

  const bool isOn_;
  std::atomic<int64_t> countdown_ = 0;
  std::atomic<bool> hasTicker_ = false;

  Mutex mutex_{LockRank::DeoptimizationStress};
  StressOptions options_ GUARDED_BY(mutex_);
  std::mt19937_64 random_ GUARDED_BY(mutex_);
  uint32_t events_ GUARDED_BY(mutex_) = 0;
};

// Called whenever compiled code calls C++.
inline void stressDeoptimization(Thread& thread) {
  if (the<DeoptimizationStress>().isOn()) the<DeoptimizationStress>().onExit(thread);
}

}  // namespace jkiln
