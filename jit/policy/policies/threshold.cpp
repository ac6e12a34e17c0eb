#include "jit/policy/policies.h"

// Fixed counts. A method goes to the last tier when its calls and loops add up to a threshold, and to
// profiling code at a fraction of that.
namespace jkiln::jit {
namespace {

class ThresholdPolicy final : public Policy {
 public:
  explicit ThresholdPolicy(Parameters& parameters)
      : calls_(parameters.number("calls", 10'000)),
        loops_(parameters.number("loops", 100'000)),
        osrLoops_(parameters.number("osr", 100'000)),
        earlyShare_(parameters.number("early", 0.1)),
        best_(parameters.flag("survey", false) ? Level::Surveying : Level::Llvm) {}

  Decision decide(const Situation& candidate) const override {
    const double heat = candidate.isLoop
                            ? candidate.activationLoops / osrLoops_
                            : candidate.counters.calls / calls_ + candidate.counters.loops / loops_;
    const double top = backOff(candidate.setbacks);
    const double early = top * earlyShare_;
    const bool isEarly = heat < top && candidate.level == Level::Interpreter && candidate.canUseQuick;
    const double limit = isEarly ? early : top;
    const Level next = isEarly ? Level::Profiling : best_;
    return {.level = heat >= limit ? next : candidate.level,
            .reason = "counts",
            .value = heat,
            .limit = limit,
            .askAgainAfter = leastCounts()};
  }

  Counters leastCounts() const override {
    const double share = std::min(earlyShare_, 0.25);
    return steps(calls_ * share, std::min(loops_, osrLoops_) * share);
  }

 private:
  const double calls_;
  const double loops_;
  const double osrLoops_;
  const double earlyShare_;
  const Level best_;
};

}  // namespace

std::unique_ptr<Policy> makeThresholdPolicy(Parameters& parameters) {
  return std::make_unique<ThresholdPolicy>(parameters);
}

}  // namespace jkiln::jit
