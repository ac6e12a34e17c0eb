#include "tools/lab/demand.h"

#include <algorithm>

namespace jkiln::lab {
namespace {

// Between two readings, counts are taken to grow evenly, in so many steps at most.
constexpr double kMostStepsBetweenReadings = 8;
constexpr double kCountsInAStep = 100;

double loadTimeOf(const RunLog& log, const MethodLog& method) {
  const RunLog::LoadedClass* klass = log.classOf(method);
  return klass != nullptr ? klass->ms : 0;
}

// Counts that are read after the method got code that keeps none had grown before that.
double endOfCounting(const MethodLog& method, double fromMs, double toMs) {
  for (const Compilation* compilation : method.compilations) {
    const bool stopsCounts = !compilation->isRefused && !keepsCounts(compilation->level);
    const bool lasts = !compilation->retiredMs || compilation->retirement == "replaced";
    if (stopsCounts && lasts && compilation->ms > fromMs && compilation->ms < toMs) return compilation->ms;
  }
  return toMs;
}

void addCounts(const RunLog& log, const MethodLog& method, std::vector<Step>& steps) {
  CountsAt last{.ms = loadTimeOf(log, method)};
  for (const CountsAt& reading : method.counts) {
    const double calls = std::max(1.0 * reading.counts.calls - last.counts.calls, 0.0);
    const double loops = std::max(1.0 * reading.counts.loops - last.counts.loops, 0.0);
    const double endMs = endOfCounting(method, last.ms, reading.ms);
    const auto count =
        static_cast<int>(std::clamp((calls + loops) / kCountsInAStep, 1.0, kMostStepsBetweenReadings));
    for (int step = 1; step <= count && calls + loops > 0; ++step) {
      const double ms = last.ms + (endMs - last.ms) * step / count;
      steps.push_back({Step::Kind::Counts, ms, &method, calls / count, loops / count});
    }
    last = reading;
  }
}

Step stepOf(const LoggedSample& sample) {
  Step step{.kind = Step::Kind::Sample, .ms = sample.ms, .method = nullptr, .millis = sample.millis};
  if (sample.place >= kLevelCount) return step;
  step.method = sample.method;
  step.level = static_cast<Level>(sample.place);
  if (keepsCounts(step.level)) return step;

  // The counts that the interpreter would have made in that time, in the method's own mix.
  const jit::Counters mix = sample.method->finalCounts();
  const double calls = std::max(mix.calls, 1U);
  const double scale = sample.millis * jit::speedOf(step.level) /
                       jit::interpretedMillis(calls, mix.loops, sample.method->bytecodeBytes);
  step.calls = mix.calls > 1 ? calls * scale : 0;
  step.loops = mix.loops * scale;
  return step;
}

}  // namespace

std::vector<Step> demandOf(const RunLog& log) {
  std::vector<Step> steps;
  for (const MethodLog& method : log.methods) {
    if (method.bytecodeBytes != 0) addCounts(log, method, steps);
  }
  std::ranges::transform(log.samples, std::back_inserter(steps), stepOf);
  for (const Compilation& compilation : log.compilations) {
    if (compilation.retiredMs && !compilation.isEvicted && compilation.retirement != "replaced") {
      steps.push_back({Step::Kind::Surprise, *compilation.retiredMs, compilation.method});
    }
  }
  std::ranges::sort(steps, {}, &Step::ms);
  return steps;
}

}  // namespace jkiln::lab
