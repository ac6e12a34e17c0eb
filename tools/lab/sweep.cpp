#include <cmath>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "jit/policy/policies.h"
#include "tools/lab/commands.h"
#include "tools/lab/page.h"
#include "tools/lab/payback.h"

namespace jkiln::lab {
namespace {

constexpr std::string_view kReplay = "replay";

// Sums over the runs of one policy.
struct Compiling {
  double cpuSeconds = 0;
  double quickCount = 0;
  double llvmCount = 0;
  double wastedCount = 0;
  double deoptimizations = 0;

  void add(const RunLog& log) {
    cpuSeconds += log.compileCpuMillis() / 1000;
    wastedCount += static_cast<double>(countWasted(log));
    for (const Compilation& compilation : log.compilations) {
      if (!compilation.isRestored) ++(compilation.level == Level::Llvm ? llvmCount : quickCount);
      deoptimizations += static_cast<double>(compilation.deoptimizations.size());
    }
  }
};

// Thresholds matter by their order of magnitude, so the steps are by one factor.
Result<std::vector<double>> valuesIn(const std::string& range) {
  constexpr unsigned kMostValues = 1000;
  double first = 0;
  double last = 0;
  unsigned count = 0;
  std::array<char, 2> colons{};
  std::istringstream text(range);
  text >> first >> colons[0] >> last >> colons[1] >> count;
  const bool isWellFormed = !text.fail() && text.eof() && colons == std::array{':', ':'};
  if (!isWellFormed || first <= 0 || last <= 0 || count < 2 || count > kMostValues) {
    return failure("--range needs FIRST:LAST:COUNT with positive numbers, such as 100:10000:5, not '{}'",
                   range);
  }
  std::vector<double> values(count);
  for (unsigned index = 0; index < count; ++index) {
    values[index] = first * std::pow(last / first, index / (count - 1.0));
  }
  return values;
}

Result<std::vector<std::string>> settingsOf(const SweepOptions& options) {
  std::vector<std::string> policies = options.policies;
  if (options.parameter.empty()) {
    if (!policies.empty()) return policies;
    for (const std::string_view name : jit::policyNames()) {
      if (name != "eager") policies.emplace_back(name);
    }
    return policies;
  }
  if (policies.empty()) policies.emplace_back(jit::kDefaultPolicy);
  const std::vector<double> values =
      options.range.empty() ? options.values : LAB_TRY(valuesIn(options.range));
  if (values.empty()) return failure("--parameter needs --values or --range");
  std::vector<std::string> settings;
  for (const std::string& policy : policies) {
    for (const double value : values) {
      settings.push_back(fmt::format("{},{}={:.6g}", policy, options.parameter, value));
    }
  }
  return settings;
}

bool needsHindsight(std::string_view setting) {
  return setting.starts_with(kReplay) && !setting.contains(",log=");
}

}  // namespace

Result<> sweep(const SweepOptions& options, Format format) {
  const std::string jkiln = LAB_TRY(findJkiln());
  const ScratchFolder scratch = LAB_TRY(ScratchFolder::create());
  const std::vector<std::string> settings = LAB_TRY(settingsOf(options));
  const std::string logPath = scratch.file("events.jsonl");
  const std::string earlierPath = scratch.file("earlier.jsonl");

  std::vector<Contender> contenders;
  for (const std::string& setting : settings) {
    if (!needsHindsight(setting)) LAB_TRY(jit::createPolicy(setting));
    const std::string policy =
        needsHindsight(setting) ? fmt::format("{},log={}", setting, earlierPath) : setting;
    contenders.push_back({setting, {jkiln, kNoStore, "-XX:Policy=" + policy, "-XX:EventLog=" + logPath}});
  }
  if (std::ranges::any_of(settings, needsHindsight)) {
    std::vector<Contender> earlier = {
        {"the default policy, for replay", {jkiln, kNoStore, "-XX:EventLog=" + earlierPath}}};
    LAB_TRY(runInTurns(earlier, options.program, 1, scratch));
  }
  std::vector<Compiling> sums(contenders.size());
  LAB_TRY(runInTurns(contenders, options.program, options.runs, scratch, [&](size_t index) -> Result<> {
    if (std::string problem = disagreement(contenders[index], contenders.front()); !problem.empty()) {
      return std::unexpected(problem);
    }
    sums[index].add(LAB_TRY(RunLog::read(logPath)));
    return {};
  }));

  Table table{.columns = {{"policy", "policy"},
                          {"seconds", "time (s)", 3, true},
                          {"cpuSeconds", "CPU (s)", 3, true},
                          {"compileCpuSeconds", "compile CPU (s)", 3},
                          {"quick", "quick"},
                          {"llvm", "llvm"},
                          {"wasted", "wasted"},
                          {"deoptimizations", "deoptimizations"}}};
  const auto perRun = [&](double count) -> int64_t { return std::llround(count / options.runs); };
  for (size_t index = 0; index < contenders.size(); ++index) {
    const Contender& contender = contenders[index];
    const Compiling& sum = sums[index];
    table.rows.push_back({contender.name, contender.mean(&Measurement::seconds),
                          contender.mean(&Measurement::cpuSeconds), sum.cpuSeconds / options.runs,
                          perRun(sum.quickCount), perRun(sum.llvmCount), perRun(sum.wastedCount),
                          perRun(sum.deoptimizations)});
  }
  fmt::print("{}", table.render(format));
  if (options.plot.empty()) return {};
  return writePage(options.plot, Page::Sweep,
                   {{"program", fmt::to_string(fmt::join(options.program, " "))},
                    {"runs", options.runs},
                    {"rows", nlohmann::json::parse(table.render(Format::Json))}});
}

}  // namespace jkiln::lab
