#include "jit/policy/policies.h"

// HotSpot's rule and its default numbers. Profiling code is its tier 3, and LLVM its tier 4. Thresholds rise
// with the length of the queue, and a queue is served by the rate of its methods' counts.
namespace jkiln::jit {
namespace {

struct Thresholds {
  double calls;
  double leastCalls;  // With so many calls, loops count too, toward `callsAndLoops`.
  double callsAndLoops;
  double osrLoops;
  double feedback;  // The thresholds grow by their own size for each so many requests a compiler thread.

  // 1 when the candidate is just hot.
  double heatOf(const Situation& candidate) const {
    if (candidate.isLoop) return candidate.activationLoops / osrLoops;
    const double made = candidate.counters.calls;
    return std::max(made / calls,
                    std::min(made / leastCalls, (made + candidate.counters.loops) / callsAndLoops));
  }

  double scale(size_t queueLength, unsigned threads) const {
    return 1 + static_cast<double>(queueLength) / (feedback * threads);
  }
};

class TieredPolicy final : public Policy {
 public:
  explicit TieredPolicy(Parameters& parameters)
      : scale_(parameters.number("scale", 1)),
        profiling_{200, 100, 2000, 60'000, parameters.number("quick-feedback", 5)},
        top_{5000, 600, 15'000, 40'000, parameters.number("llvm-feedback", 3)} {}

  Decision decide(const Situation& candidate) const override {
    const Resources& resources = candidate.resources;
    const bool isEarly = candidate.level == Level::Interpreter && candidate.canUseQuick;
    const double heat = (isEarly ? profiling_ : top_).heatOf(candidate);
    const double load = isEarly ? profiling_.scale(resources.quickQueueLength, 1)
                                : top_.scale(resources.llvmQueueLength, resources.llvmThreads);
    const double limit = scale_ * load * backOff(candidate.setbacks);
    const Level next = isEarly ? Level::Profiling : Level::Llvm;
    return {.level = heat >= limit ? next : candidate.level,
            .reason = "counts-and-queue",
            .value = heat,
            .limit = limit,
            .askAgainAfter = isEarly ? leastCounts() : steps(1024 * scale_, 8192 * scale_)};
  }

  Counters leastCounts() const override { return steps(128 * scale_, 1021 * scale_); }

  double priority(const Situation& candidate, Level /*target*/) const override {
    return (candidate.countsPerMilli + 1) * (candidate.counters.calls + 1.0) *
           (candidate.counters.loops + 1.0);
  }

  double coldMillis() const override { return 50; }

 private:
  const double scale_;
  const Thresholds profiling_;
  const Thresholds top_;
};

}  // namespace

std::unique_ptr<Policy> makeTieredPolicy(Parameters& parameters) {
  return std::make_unique<TieredPolicy>(parameters);
}

}  // namespace jkiln::jit
