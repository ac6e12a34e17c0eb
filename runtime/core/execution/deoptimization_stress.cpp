#include "runtime/core/execution/deoptimization_stress.h"

#include <unistd.h>

#include <algorithm>

#include "runtime/code/frames.h"
#include "runtime/threads/stopping.h"
#include "runtime/threads/thread_life.h"

namespace jkiln {
namespace {

// A growing period lets long programs end, and still gives short ones many events.
constexpr uint32_t kEventsBeforeGrowth = 500;
constexpr uint32_t kLongestPeriod = 1 << 24;
constexpr uint64_t kTickMicrosPerPeriod = 2;
constexpr uint64_t kShortestTickMicros = 200;
constexpr uint64_t kLongestTickMicros = 5000;
constexpr size_t kTickerStackBytes = 512 * kKiB;

}  // namespace

DeoptimizationStress::DeoptimizationStress(const StressOptions& options)
    : isOn_(options.enabled()), options_(options), random_(options.seed) {
  if (isOn_) rewind();
}

void DeoptimizationStress::onExit(Thread& thread) {
  if (!hasTicker_.exchange(true)) startTicker();
  if (--countdown_ != 0) return;
  const MutexLock lock(mutex_);
  divertOneFrame(thread);
  rewind();
}

void DeoptimizationStress::rewind() {
  if (options_.mayGrow && ++events_ % kEventsBeforeGrowth == 0) {
    options_.period = std::min(options_.period + options_.period / 2, kLongestPeriod);
  }
  countdown_ = std::uniform_int_distribution<int64_t>(1, int64_t{2} * options_.period - 1)(random_);
}

// The newest compiled frame half of the time, the next a quarter, and so on.
bool DeoptimizationStress::divertOneFrame(Thread& thread) {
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
void DeoptimizationStress::startTicker() {
  JKILN_CHECK(startVmThread("deopt stress", kTickerStackBytes, [this](Thread& ticker) {
    uint64_t tickMicros = 0;
    while (true) {
      usleep(std::clamp(tickMicros, kShortestTickMicros, kLongestTickMicros));
      const JavaScope scope(ticker);
      const ThreadListLock list(ticker);
      handshake(list, list.threads(), [&](Thread& target) {
        const MutexLock lock(mutex_);
        if (divertOneFrame(target)) rewind();
        tickMicros = options_.period * kTickMicrosPerPeriod;
      });
    }
  }));
}

}  // namespace jkiln
