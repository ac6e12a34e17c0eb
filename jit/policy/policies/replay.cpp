#include <unordered_map>

#include "jit/policy/policies.h"
#include "runtime/base/event_reader.h"

// Hindsight. What an earlier run compiled goes to the level that it reached there, as soon as it has a
// profile to speculate on, and nothing else is compiled.
namespace jkiln::jit {
namespace {

class ReplayPolicy final : public Policy {
 public:
  explicit ReplayPolicy(Parameters& parameters)
      : matureCalls_(parameters.number("calls", 500)), matureLoops_(parameters.number("loops", 10'000)) {
    const std::string path = parameters.text("log");
    if (path.empty()) {
      parameters.complain("log=FILE must name the event log of an earlier run");
      return;
    }
    const auto read = readEventLog(path, [&](const LoggedEvent& event) { learnFrom(event); });
    if (!read) parameters.complain(read.error());
  }

  Decision decide(const Situation& candidate) const override {
    const Past past = pastOf(candidate);
    const Level reached = candidate.isLoop ? past.loopLevel : past.level;
    if (reached <= candidate.level) return {candidate.level, "earlier-run", 0, 1, steps(1e6, 1e6)};

    const uint32_t loops = candidate.isLoop ? candidate.activationLoops : candidate.counters.loops;
    const double maturity =
        (candidate.isLoop ? 0 : candidate.counters.calls / matureCalls_) + loops / matureLoops_;
    const double limit = backOff(candidate.setbacks);
    if (maturity < limit && keepsCounts(candidate.level)) {
      return {candidate.level, "profile-maturity", maturity, limit, leastCounts()};
    }
    // Quick code bridges the wait for LLVM. The first sample in it asks again.
    const bool needsBridge = candidate.canUseQuick && candidate.level < Level::Quick;
    return {needsBridge ? Level::Quick : reached, "earlier-run", 1, 1, leastCounts()};
  }

  Counters leastCounts() const override { return steps(matureCalls_ / 2, matureLoops_ / 2); }

  double priority(const Situation& candidate, Level target) const override {
    return (pastOf(candidate).sampledMicros + 1) / candidate.compileMillis(target);
  }

 private:
  struct Past {
    Level level = Level::Interpreter;
    Level loopLevel = Level::Interpreter;
    double sampledMicros = 0;
  };

  void learnFrom(const LoggedEvent& event) {
    if (event.kind() == "sampled") {
      pasts_[stableName(event.text("method"))].sampledMicros += event.number("micros");
    } else if (event.kind() == "compiled") {
      Past& past = pasts_[stableName(event.text("method"))];
      Level& level = event.has("osrBci") ? past.loopLevel : past.level;
      level = std::max(level, event.level());
    }
  }

  Past pastOf(const Situation& candidate) const {
    const auto found = pasts_.find(stableName(candidate.method.name()));
    return found != pasts_.end() ? found->second : Past{};
  }

  const double matureCalls_;
  const double matureLoops_;
  std::unordered_map<std::string, Past> pasts_;
};

}  // namespace

std::unique_ptr<Policy> makeReplayPolicy(Parameters& parameters) {
  return std::make_unique<ReplayPolicy>(parameters);
}

}  // namespace jkiln::jit
