#include "tools/lab/payback.h"

#include <algorithm>

namespace jkiln::lab {
namespace {

// A tick of the slowest common kernel.
constexpr double kSampleMillis = 4;

double savedBy(const Compilation& compilation, double sampledMillis) {
  if (compilation.isRefused) return 0;
  return jit::savedMillis(sampledMillis * jit::speedOf(compilation.level), compilation.levelBefore,
                          compilation.level);
}

Payback judge(std::span<const Compilation* const> compilations) {
  double balance = 0;
  double doubt = 0;
  double luck = 0;  // One sample may fall anywhere.
  for (const Compilation* compilation : compilations) {
    if (compilation->isRestored) continue;
    balance += savedMillis(*compilation) - compilation->cpuMillis;
    if (compilation->ran.samples != 0)
      luck = std::max(luck, savedMillis(*compilation) / compilation->ran.samples);
    // Code that lasted less than a sample cannot have run for longer.
    const double lifeMillis =
        compilation->retiredMs ? *compilation->retiredMs - compilation->ms : kSampleMillis;
    doubt += savedBy(*compilation, std::clamp(lifeMillis, 0.0, kSampleMillis));
  }
  if (balance > 0) return balance > luck ? Payback::Paid : Payback::Unclear;
  return balance + doubt >= 0 ? Payback::Unclear : Payback::Wasted;
}

}  // namespace

std::string_view nameOf(Payback payback) {
  constexpr std::array<std::string_view, 3> kNames = {"paid", "unclear", "wasted"};
  return kNames[std::to_underlying(payback)];
}

double savedMillis(const Compilation& compilation) { return savedBy(compilation, compilation.ran.millis); }

Payback paybackOf(const Compilation& compilation) {
  if (compilation.level != Level::Surveying) return judge(std::array{&compilation});
  // A survey saves nothing itself. It is as good as the code that it was for.
  const std::vector<const Compilation*>& all = compilation.method->compilations;
  const auto next =
      std::ranges::find(std::ranges::find(all, &compilation), all.end(), Level::Llvm, &Compilation::level);
  return next != all.end() ? judge(std::array{&compilation, *next}) : Payback::Wasted;
}

Payback paybackOf(const MethodLog& method) { return judge(method.compilations); }

size_t countWasted(const RunLog& log) {
  return std::ranges::count_if(log.compilations,
                               [](const Compilation& each) { return paybackOf(each) == Payback::Wasted; });
}

double missedMillis(const RunLog& log, const MethodLog& method) {
  const Level top = log.resources.hasQuick && !log.resources.hasLlvm ? Level::Quick : Level::Llvm;
  if (method.bestLevel() >= top) return 0;
  double saved = 0;
  for (const Level level : {Level::Interpreter, Level::Profiling, Level::Quick, Level::Surveying}) {
    saved += jit::savedMillis(method.sampledMillis[placeOf(level)] * jit::speedOf(level), level, top);
  }
  // One sample may fall anywhere.
  return std::max(saved - kSampleMillis - jit::CostModel().compileMillis(top, sizeOf(method)), 0.0);
}

jit::MethodSize sizeOf(const MethodLog& method) {
  jit::MethodSize size{.bytecodeBytes = method.bytecodeBytes};
  for (const Compilation* compilation : method.compilations) {
    if (compilation->level == Level::Quick || compilation->level == Level::Surveying)
      size.quickCodeBytes = compilation->codeBytes;
  }
  return size;
}

jit::CostModel costsOf(const RunLog& log) {
  jit::CostModel costs;
  for (const Compilation& compilation : log.compilations) {
    if (compilation.isRestored) continue;
    costs.observe(compilation.level, sizeOf(*compilation.method), compilation.cpuMillis);
  }
  return costs;
}

}  // namespace jkiln::lab
