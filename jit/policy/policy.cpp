#include "jit/policy/policy.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "runtime/support/text.h"

namespace jkiln::jit {
namespace {

using Action = Decision::Action;

constexpr int64_t kNanosPerMilli = 1'000'000;

struct Settings {
  // The interpreter's is the only profile, but it runs some 15 times slower than compiled code. The queue's
  // order, not these, keeps the compiler on what matters.
  uint32_t calls = 3000;
  uint32_t loops = 40'000;     // Backward branches that count as much as all those calls.
  uint32_t osrLoops = 60'000;  // Backward branches in one activation.
  uint32_t coldMillis = 250;   // A request is dropped when its method has not run for so long.
};

// Compiles a method when its calls and loops add up to a threshold.
class CounterPolicy : public Policy {
 public:
  explicit CounterPolicy(Settings settings) : settings_(settings) {}

  Decision onCall(const MethodStatus& method) const override {
    if (method.hasCode) return wait(Reason::AlreadyHandled);
    if (!isHot(method)) return wait(whyNotYet(method.setbacks));
    const bool byCalls =
        share(method.counters.calls, settings_.calls) >= share(method.counters.loops, settings_.loops);
    return decide(Action::Compile, byCalls ? Reason::HotCalls : Reason::HotLoops);
  }

  Decision onLoop(const MethodStatus& method, const LoopStatus& loop) const override {
    // A method that was called once may never be called again, and what follows its loop has no profile yet.
    const bool isCalledAgain = method.counters.calls > 1;
    if (!method.hasCode && isCalledAgain && isHot(method)) return decide(Action::Compile, Reason::HotLoops);
    if (loop.hasCode) return wait(Reason::AlreadyHandled);

    // The next activation will run the method's own code, so only a far longer one repays a second
    // compilation.
    constexpr double kPatienceWithCode = 8;
    const double patience = (method.hasCode ? kPatienceWithCode : 1) * backOff(loop.setbacks);
    if (share(loop.activationLoops, settings_.osrLoops) < patience) return wait(whyNotYet(loop.setbacks));
    return decide(Action::CompileLoop, Reason::LongLoop);
  }

  void sample(Heat& heat, Counters counters, uint32_t bytecodeBytes, int64_t nowNanos) const override {
    const auto elapsedNanos = static_cast<double>(nowNanos - heat.sampledNanos);
    if (elapsedNanos <= 0) return;

    // In bytecodes run, roughly: of a large method one call runs only a part.
    constexpr double kCallOverhead = 12;
    constexpr double kLoopBody = 20;
    const double perCall = kCallOverhead + 2 * std::sqrt(bytecodeBytes);
    const double work =
        (counters.calls - heat.counters.calls) * perCall + (counters.loops - heat.counters.loops) * kLoopBody;

    constexpr double kMemoryNanos = 100.0 * kNanosPerMilli;
    const double kept = std::exp(-elapsedNanos / kMemoryNanos);
    const double rate = work / elapsedNanos;
    heat.rate = heat.rate == 0 ? rate : heat.rate * kept + rate * (1 - kept);
    heat.counters = counters;
    heat.sampledNanos = nowNanos;
    if (work > 0) heat.activeNanos = nowNanos;
  }

  bool wentCold(const Heat& heat, int64_t nowNanos) const override {
    return nowNanos - heat.activeNanos > settings_.coldMillis * kNanosPerMilli;
  }

 protected:
  Decision decide(Action action, Reason reason) const {
    // A loop must look for its code often, and the odd step keeps it from always reporting from one header.
    constexpr uint32_t kReportsToThreshold = 4;
    constexpr uint32_t kLoopStep = 2039;
    return {action,
            reason,
            {.calls = std::max(settings_.calls / kReportsToThreshold, 1U),
             .loops = std::min({kLoopStep, settings_.loops, settings_.osrLoops})}};
  }

 private:
  static double share(uint32_t count, uint32_t threshold) { return static_cast<double>(count) / threshold; }

  static Reason whyNotYet(uint32_t setbacks) { return setbacks == 0 ? Reason::Warming : Reason::Reprofiling; }

  // After a setback the interpreter must see the new behaviour, which takes less than a first profile. A
  // method that keeps failing waits ever longer, so the compiler's share of its time shrinks.
  static double backOff(uint32_t setbacks) {
    constexpr uint32_t kMaxSetbacks = 32;
    if (setbacks == 0) return 1;
    return std::exp2(std::min(setbacks, kMaxSetbacks) / 2.0 - 1.5);
  }

  bool isHot(const MethodStatus& method) const {
    return share(method.counters.calls - method.atLastSetback.calls, settings_.calls) +
               share(method.counters.loops - method.atLastSetback.loops, settings_.loops) >=
           backOff(method.setbacks);
  }

  Decision wait(Reason reason) const { return decide(Action::Wait, reason); }

  Settings settings_;
};

// Compiles every method at its first call. One that keeps losing its code has to earn it by its counters.
class EagerPolicy final : public CounterPolicy {
 public:
  using CounterPolicy::CounterPolicy;

  Decision onCall(const MethodStatus& method) const override {
    constexpr uint32_t kFreeSetbacks = 2;
    if (method.hasCode || method.setbacks > kFreeSetbacks) return CounterPolicy::onCall(method);
    return decide(Action::Compile, Reason::FirstCall);
  }
};

uint32_t* settingNamed(Settings& settings, std::string_view key) {
  if (key == "calls") return &settings.calls;
  if (key == "loops") return &settings.loops;
  if (key == "osr") return &settings.osrLoops;
  if (key == "cold") return &settings.coldMillis;
  return nullptr;
}

}  // namespace

std::string_view nameOf(Reason reason) {
  switch (reason) {
    case Reason::Warming: return "warming";
    case Reason::Reprofiling: return "reprofiling";
    case Reason::AlreadyHandled: return "already-handled";
    case Reason::FirstCall: return "first-call";
    case Reason::HotCalls: return "hot-calls";
    case Reason::HotLoops: return "hot-loops";
    case Reason::LongLoop: return "long-loop";
    case Reason::WentCold: return "went-cold";
  }
  std::unreachable();
}

std::expected<std::unique_ptr<Policy>, std::string> createPolicy(std::string_view text) {
  const auto [name, list] = splitOnce(text, ',');
  Settings settings;
  for (const std::string& item : split(list, ',')) {
    const auto [key, value] = splitOnce(item, '=');
    uint32_t* setting = settingNamed(settings, key);
    if (setting == nullptr) {
      return std::unexpected(
          fmt::format("Unknown key '{}' in -XX:Policy; the keys are calls, loops, osr and cold", key));
    }
    const auto [end, error] = std::from_chars(value.begin(), value.end(), *setting);
    if (error != std::errc() || end != value.end() || *setting == 0) {
      return std::unexpected(fmt::format("'{}' in -XX:Policy needs a positive number, not '{}'", key, value));
    }
  }
  if (name.empty() || name == "counters") return std::make_unique<CounterPolicy>(settings);
  if (name == "eager") return std::make_unique<EagerPolicy>(settings);
  return std::unexpected(
      fmt::format("Unknown policy '{}' in -XX:Policy; there are counters and eager", name));
}

}  // namespace jkiln::jit
