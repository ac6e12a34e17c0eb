#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <random>

#include "runtime/execution/compiled_method.h"
#include "runtime/execution/deoptimization.h"
#include "runtime/support/options.h"
#include "runtime/threads/threads.h"

namespace jkiln {
namespace {

class Stress {
 public:
  explicit Stress(const StressOptions& options) : options_(options), random_(options.seed) { rewind(); }

  void onExit(Thread& thread) {
    if (!hasTicker_.exchange(true)) startTicker();
    if (--countdown_ != 0) return;
    const std::scoped_lock lock(mutex_);
    divertOneFrame(thread);
    rewind();
  }

 private:
  // A growing period lets long programs end, and still gives short ones many events.
  static constexpr uint32_t kEventsBeforeGrowth = 500;
  static constexpr uint32_t kLongestPeriod = 1 << 24;
  static constexpr uint64_t kTickMicrosPerPeriod = 2;
  static constexpr uint64_t kShortestTickMicros = 200;
  static constexpr uint64_t kLongestTickMicros = 5000;
  static constexpr size_t kTickerStackBytes = 512 * kKiB;

  void rewind() {
    if (options_.mayGrow && ++events_ % kEventsBeforeGrowth == 0) {
      options_.period = std::min(options_.period + options_.period / 2, kLongestPeriod);
    }
    countdown_ = std::uniform_int_distribution<int64_t>(1, int64_t{2} * options_.period - 1)(random_);
  }

  // The newest compiled frame half of the time, the next a quarter, and so on.
  bool divertOneFrame(Thread& thread) {
    CompiledFrame chosen;
    for (PhysicalFrames frames(thread); !frames.done(); frames.next()) {
      if (!frames.isCompiled()) continue;
      chosen = frames.compiled();
      if (random_() % 2 == 0) break;
    }
    if (chosen.code != nullptr) divert(thread, chosen);
    return chosen.code != nullptr;
  }

  // Code that never calls the runtime would escape, so a thread also stops it at its polls.
  void startTicker() {
    JKILN_CHECK(startVmThread("deopt stress", kTickerStackBytes, [this](Thread& ticker) {
      uint64_t tickMicros = 0;
      while (true) {
        usleep(std::clamp(tickMicros, kShortestTickMicros, kLongestTickMicros));
        const JavaScope scope(ticker);
        const StoppedWorld world(ticker);
        const std::scoped_lock lock(mutex_);
        for (Thread* thread : world.threads()) {
          if (divertOneFrame(*thread)) rewind();
        }
        tickMicros = options_.period * kTickMicrosPerPeriod;
      }
    }));
  }

  StressOptions options_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  uint32_t events_ = 0;
  std::atomic<int64_t> countdown_ = 0;
  std::atomic<bool> hasTicker_ = false;
};

Stress* stress = nullptr;

}  // namespace

void configureDeoptimizationStress(const StressOptions& options) {
  if (options.enabled()) stress = new Stress(options);
}

bool isStressingDeoptimization() { return stress != nullptr; }

void stressDeoptimization(Thread& thread) {
  if (stress != nullptr) stress->onExit(thread);
}

}  // namespace jkiln
