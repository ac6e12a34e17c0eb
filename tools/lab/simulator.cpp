#include "tools/lab/simulator.h"

#include <algorithm>
#include <numeric>

#include "jit/policy/scheduler.h"
#include "tools/lab/payback.h"

namespace jkiln::lab {
namespace {

using jit::kWholeMethod;
using jit::Lane;

// A log does not tell a method's loops apart, so one stands for all.
constexpr uint32_t kTheLoop = 0;
constexpr double kSampleMillis = 4;

uint32_t countOf(double amount) { return static_cast<uint32_t>(std::min<double>(amount, UINT32_MAX)); }

struct SimulatedMethod final : jit::MethodHistory {
  explicit SimulatedMethod(const MethodLog& method) : MethodHistory(method.bytecodeBytes), logged(method) {}

  std::string name() const override { return logged.name; }
  jit::Counters counters() const override { return {countOf(calls), countOf(loops)}; }
  Code codeAt(uint32_t osrBci) const override { return osrBci == kWholeMethod ? whole : loop; }
  Level level() const { return std::max(whole.level, loop.level); }

  const MethodLog& logged;
  double calls = 0;
  double loops = 0;
  double callLimit = 0;
  double loopLimit = 0;
  Code whole;
  Code loop;
};

struct CompilerThread {
  Lane lane;
  std::optional<jit::Request> request = {};
  double startMs = 0;
  double endMs = 0;
};

class Simulator {
 public:
  Simulator(const RunLog& log, const jit::Policy& policy)
      : log_(log),
        leastCounts_(policy.leastCounts()),
        costs_(costsOf(log)),
        scheduler_(policy, resourcesOf(log), {}) {
    for (const MethodLog& method : log.methods) {
      methods_.emplace_back(method);
    }
    threads_.assign(log.resources.llvmThreads, {Lane::Llvm});
    threads_.push_back({Lane::Quick});
    const double sampledMillis = std::reduce(log.sampledMillis.begin(), log.sampledMillis.end());
    parallelism_ = std::max(sampledMillis / std::max(log.endMs, 1.0), 1.0);
  }

  Prediction run(const std::vector<Step>& demand) {
    for (const Step& step : demand) {
      advanceTo(step.ms);
      if (step.kind == Step::Kind::Sample) {
        runSample(step);
      } else if (step.kind == Step::Kind::Counts) {
        count(methods_[step.method->index], step.calls, step.loops);
      } else {
        surprise(methods_[step.method->index]);
      }
    }
    advanceTo(log_.endMs);

    // Where the program leaves no processor idle, compiling takes its time from the program.
    const double processors = log_.resources.processors;
    const double contention = 1 - std::clamp(processors - parallelism_, 0.0, 1.0);
    prediction_.runMillis = nowMs_ + (compileMillis_ - log_.compileCpuMillis()) * contention / processors;
    return std::move(prediction_);
  }

 private:
  // The log of an -Xint run is a fair basis too.
  static jit::Resources resourcesOf(const RunLog& log) {
    jit::Resources resources = log.resources;
    if (log.policy.empty()) resources.hasQuick = resources.hasLlvm = true;
    return resources;
  }

  void advanceTo(double loggedMs) {
    nowMs_ = std::max(nowMs_, loggedMs + delayMillis_);
    for (CompilerThread& thread : threads_) {
      while (thread.request && thread.endMs <= nowMs_) {
        install(*thread.request, thread);
        begin(thread, thread.endMs);
      }
    }
    scheduler_.setTime(nowMs_);
  }

  void begin(CompilerThread& thread, double ms) {
    thread.request = scheduler_.take(thread.lane);
    thread.startMs = ms;
    if (thread.request) thread.endMs = ms + costOf(*thread.request);
  }

  const Compilation* loggedLike(const jit::Request& request) const {
    const auto& compilations = static_cast<SimulatedMethod*>(request.method)->logged.compilations;
    const auto found = std::ranges::find(compilations, request.level, &Compilation::level);
    return found != compilations.end() ? *found : nullptr;
  }

  double costOf(const jit::Request& request) const {
    const Compilation* logged = loggedLike(request);
    if (logged != nullptr) return logged->cpuMillis;
    return costs_.compileMillis(request.level, sizeOf(static_cast<SimulatedMethod*>(request.method)->logged));
  }

  void install(const jit::Request& request, const CompilerThread& thread) {
    auto& method = *static_cast<SimulatedMethod*>(request.method);
    const Compilation* logged = loggedLike(request);
    const bool isLoop = request.osrBci != kWholeMethod;
    const double millis = thread.endMs - thread.startMs;
    (isLoop ? method.loop : method.whole) = {request.level, logged != nullptr ? logged->codeBytes : 0};
    scheduler_.onCompiled(request, millis);
    compileMillis_ += millis;
    prediction_.compilations.push_back({&method.logged, request.level, isLoop, thread.endMs, millis});
  }

  void onOutcome(const jit::Scheduler::Outcome& outcome) {
    if (!outcome.request) return;
    for (CompilerThread& thread : threads_) {
      if (!thread.request && thread.lane == jit::laneOf(outcome.request->level)) begin(thread, nowMs_);
    }
  }

  void count(SimulatedMethod& method, double calls, double loops) {
    if (!keepsCounts(method.whole.level)) return;
    method.calls += calls;
    if (keepsCounts(method.loop.level)) method.loops += loops;
    if (nowMs_ < bootedMs_) return;
    const bool followsLoopCode = method.loop.level > method.whole.level && calls > 0;
    if (followsLoopCode || method.calls >= std::max<double>(method.callLimit, leastCounts_.calls)) {
      const jit::Scheduler::Outcome outcome = scheduler_.onCall(method, false);
      method.callLimit = method.calls + outcome.askAgainAfter.calls;
      onOutcome(outcome);
    }
    if (method.loops >= std::max<double>(method.loopLimit, leastCounts_.loops)) {
      const jit::Scheduler::Outcome outcome = scheduler_.onLoop(method, kTheLoop, false);
      method.loopLimit = method.loops + outcome.askAgainAfter.loops;
      onOutcome(outcome);
    }
  }

  // At a slower level one logged sample becomes several, and the method may be compiled between them.
  void runSample(const Step& step) {
    if (step.method == nullptr || step.millis == 0) return scheduler_.onProcessorTime(step.millis);
    SimulatedMethod& method = methods_[step.method->index];
    const double workMillis = step.millis * jit::speedOf(step.level);
    for (double leftMillis = workMillis; leftMillis > 0;) {
      const Level level = method.level();
      const double doneMillis = std::min(leftMillis, kSampleMillis * jit::speedOf(level));
      const double millis = doneMillis / jit::speedOf(level);
      const double part = doneMillis / workMillis;
      leftMillis -= doneMillis;
      delayMillis_ += (millis - step.millis * part) / parallelism_;
      advanceTo(step.ms);
      count(method, step.calls * part, step.loops * part);
      scheduler_.onProcessorTime(millis);
      const uint32_t osrBci = method.loop.level > method.whole.level ? kTheLoop : kWholeMethod;
      onOutcome(scheduler_.onSample(method, osrBci, level, millis, false));
    }
  }

  void surprise(SimulatedMethod& method) {
    for (const uint32_t osrBci : {kWholeMethod, kTheLoop}) {
      SimulatedMethod::Code& code = osrBci == kWholeMethod ? method.whole : method.loop;
      if (keepsCounts(code.level)) continue;
      code = {};
      method.callLimit = method.loopLimit = 0;
      scheduler_.onCodeLost(method, osrBci, true);
    }
  }

  const RunLog& log_;
  const jit::Counters leastCounts_;
  const jit::CostModel costs_;
  jit::Scheduler scheduler_;
  std::deque<SimulatedMethod> methods_;  // By MethodLog::index.
  std::vector<CompilerThread> threads_;
  // Nothing is compiled while the library boots, so the first decision tells when that was over.
  const double bootedMs_ = log_.queues.empty() ? 0 : log_.queues.front().ms;
  double parallelism_ = 1;  // Of the program's own threads.
  double nowMs_ = 0;
  double delayMillis_ = 0;  // Behind the logged run.
  double compileMillis_ = 0;
  Prediction prediction_;
};

}  // namespace

Prediction predict(const RunLog& log, const std::vector<Step>& demand, const jit::Policy& policy) {
  return Simulator(log, policy).run(demand);
}

}  // namespace jkiln::lab
