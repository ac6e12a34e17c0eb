#include "jit/policy/policies.h"

// After OpenJ9. A method gets quick code by its counts, which a sample in it cuts short, and goes on to LLVM
// only if it holds a share of the recent samples.
namespace jkiln::jit {
namespace {

class SamplingPolicy final : public Policy {
 public:
  explicit SamplingPolicy(Parameters& parameters)
      : calls_(parameters.number("calls", 1000)),
        loops_(parameters.number("loops", 20'000)),
        share_(parameters.number("share", 0.01)),
        leastMillis_(parameters.number("millis", 12)) {}

  Decision decide(const Situation& candidate) const override {
    if (candidate.level < Level::Quick && candidate.canUseQuick) {
      const double heat = candidate.isLoop
                              ? candidate.activationLoops / loops_
                              : candidate.counters.calls / calls_ + candidate.counters.loops / loops_;
      const double limit = backOff(candidate.setbacks) * (candidate.sampledMillis > 0 ? kSampledDiscount : 1);
      return {heat >= limit ? Level::Quick : candidate.level, "counts", heat, limit, leastCounts()};
    }
    // A few samples say little about a share.
    if (candidate.sampledMillis < leastMillis_) {
      return {candidate.level, "sampled-millis", candidate.sampledMillis, leastMillis_};
    }
    return {candidate.share >= share_ ? Level::Llvm : candidate.level, "share", candidate.share, share_};
  }

  Counters leastCounts() const override {
    return steps(calls_ * kSampledDiscount, loops_ * kSampledDiscount);
  }

 private:
  static constexpr double kSampledDiscount = 0.25;

  const double calls_;
  const double loops_;
  const double share_;
  const double leastMillis_;
};

}  // namespace

std::unique_ptr<Policy> makeSamplingPolicy(Parameters& parameters) {
  return std::make_unique<SamplingPolicy>(parameters);
}

}  // namespace jkiln::jit
