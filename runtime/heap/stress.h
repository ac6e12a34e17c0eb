#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "runtime/base/options.h"

namespace jkiln {

// When -XX:Stress=gc collects. Allocations are counted by their bytes, since compiled code shows no others.
class CollectionStress {
 public:
  explicit CollectionStress(const StressOptions& options)
      : options_(options), period_(options.period), state_(options.seed) {
    rearm();
  }

  bool enabled() const { return options_.enabled(); }
  bool isDue() const { return bytesLeft_ <= 0; }
  size_t bytesLeft() const { return std::max<int64_t>(bytesLeft_, 0); }
  void charge(size_t bytes) { bytesLeft_ -= static_cast<int64_t>(bytes); }

  // The rest need the CollectionLock.
  bool choosesOneIn(uint64_t count) { return nextRandom() % count == 0; }
  void rearm() {
    bytesLeft_ = static_cast<int64_t>(nextRandom() % (2 * kTypicalObjectBytes * period_ + 1));
    if (options_.mayGrow) period_ = std::min(period_ + period_ / 64, kLongestPeriod);
  }

 private:
  static constexpr uint64_t kTypicalObjectBytes = 24;

  static constexpr uint64_t kLongestPeriod = uint64_t{1} << 24;

  // Knuth's linear congruential generator.
  uint64_t nextRandom() {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return state_ >> 32;
  }

  const StressOptions options_;
  uint64_t period_;
  uint64_t state_;
  std::atomic<int64_t> bytesLeft_ = 0;
};

}  // namespace jkiln
