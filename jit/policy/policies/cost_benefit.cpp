#include "jit/policy/policies.h"

// After Jikes RVM. A candidate is expected to run as long again as it has so far, and is compiled when the
// time that this would save is more than the predicted time of the compilation.
namespace jkiln::jit {
namespace {

class CostBenefitPolicy final : public Policy {
 public:
  explicit CostBenefitPolicy(Parameters& parameters)
      : horizon_(parameters.number("horizon", 2)),
        sparePrice_(parameters.number("spare", 0.3)),
        surveys_(parameters.flag("survey", true)),
        settlingRuns_(parameters.number("runs", 6)),
        matureCalls_(parameters.number("calls", 1000)),
        matureLoops_(parameters.number("loops", 20'000)) {}

  Decision decide(const Situation& candidate) const override {
    // Code that speculates on a young profile soon has to be made again.
    const double maturity = candidate.counters.calls / matureCalls_ + candidate.counters.loops / matureLoops_;
    const double leastMaturity = backOff(candidate.setbacks);
    const bool isMature = maturity >= leastMaturity || !keepsCounts(candidate.level);
    const Counters step = steps(std::max(matureCalls_, 1.0 * candidate.counters.calls) / 4, matureLoops_ / 4);

    // LLVM may take long to come to a method, which should not wait in slower code than it need.
    Level next = Level::Llvm;
    if (candidate.canUseQuick && candidate.level < Level::Quick)
      next = isMature ? Level::Quick : Level::Profiling;
    if (!isMature && (next == Level::Llvm || next == candidate.level)) {
      return {candidate.level, "profile-maturity", maturity, leastMaturity, step};
    }

    if (next >= Level::Quick && candidate.canUseLlvm) {
      const Decision best = towardLlvm(candidate, step);
      const bool mayLeap = best.level == Level::Surveying && candidate.resources.llvmQueueLength == 0;
      if (next == Level::Llvm || mayLeap) return best;
    }
    const double gain = savedMillis(candidate.workMillis * horizon_, candidate.level, next);
    const double cost = candidate.compileMillis(next) * priceOfTime(candidate.resources);
    return {gain >= cost ? next : candidate.level, "gain-millis", gain, cost, step};
  }

  Counters leastCounts() const override { return steps(matureCalls_ / 4, matureLoops_ / 4); }

 private:
  Decision towardLlvm(const Situation& candidate, Counters step) const {
    const Level from = candidate.canUseQuick ? std::max(candidate.level, Level::Quick) : candidate.level;
    // What has been run often will be again.
    double gain =
        savedMillis(candidate.workMillis * horizon_ * (1 + candidate.earlierRuns), from, Level::Llvm);
    double cost = candidate.compileMillis(Level::Llvm) * priceOfTime(candidate.resources);
    if (candidate.earlierRuns >= settlingRuns_) {
      // Some sample always falls in quick code. So that LLVM need not be loaded for ever, it must now pay
      // within the run.
      constexpr double kLoadingMillis = 15;
      gain = savedMillis((candidate.sampledMillis - candidate.inheritedMillis) * speedOf(from), from,
                         Level::Llvm);
      cost = candidate.compileMillis(Level::Llvm) + kLoadingMillis;
    }
    const Level next = surveys_ && candidate.canSurvey ? Level::Surveying : Level::Llvm;
    return {gain >= cost ? next : candidate.level, "gain-millis", gain, cost, step};
  }

  // On a processor that the program leaves idle, compiling delays nothing.
  double priceOfTime(const Resources& resources) const {
    const double idle = std::clamp(resources.processors - resources.busyProcessors, 0.0, 1.0);
    return std::lerp(1, sparePrice_, idle);
  }

  const double horizon_;
  const double sparePrice_;
  const bool surveys_;
  const double settlingRuns_;
  const double matureCalls_;
  const double matureLoops_;
};

}  // namespace

std::unique_ptr<Policy> makeCostBenefitPolicy(Parameters& parameters) {
  return std::make_unique<CostBenefitPolicy>(parameters);
}

}  // namespace jkiln::jit
