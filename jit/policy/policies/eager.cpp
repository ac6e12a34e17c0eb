#include "jit/policy/policies.h"

// The policy of -Xcomp: every method is compiled at its first call, by the first tier. From there, and once
// it has lost its code a few times, it is treated as by cost-benefit.
namespace jkiln::jit {
namespace {

class EagerPolicy final : public Policy {
 public:
  explicit EagerPolicy(Parameters& parameters) : afterwards_(makeCostBenefitPolicy(parameters)) {}

  Decision decide(const Situation& candidate) const override {
    constexpr uint32_t kFreeSetbacks = 2;
    if (candidate.isLoop || candidate.level != Level::Interpreter || candidate.setbacks > kFreeSetbacks) {
      return afterwards_->decide(candidate);
    }
    return {.level = Level::Quick, .reason = "first-call"};
  }

 private:
  const std::unique_ptr<Policy> afterwards_;
};

}  // namespace

std::unique_ptr<Policy> makeEagerPolicy(Parameters& parameters) {
  return std::make_unique<EagerPolicy>(parameters);
}

}  // namespace jkiln::jit
