#include <algorithm>

#include "tools/lab/commands.h"
#include "tools/launcher/jdk.h"

namespace jkiln::lab {
namespace {

constexpr std::string_view kInterpreter = "interpreter";

Contender jkilnWith(const std::string& jkiln, const std::string& tier) {
  if (tier == "all") return {"all tiers", {jkiln, kNoStore}};
  return {tier, {jkiln, kNoStore, tier == kInterpreter ? "-Xint" : "-XX:Tiers=" + tier}};
}

}  // namespace

Result<> compare(const CompareOptions& options, Format format) {
  const std::string jkiln = LAB_TRY(findJkiln());
  std::vector<Contender> contenders;
  if (options.against.empty()) {
    contenders.push_back({"HotSpot", {LAB_TRY(launcher::Jdk::find()).home + "/bin/java"}});
  } else {
    contenders.push_back({options.against, {options.against}});
  }
  for (const std::string& tier : options.tiers) {
    contenders.push_back(jkilnWith(jkiln, tier));
  }
  const ScratchFolder scratch = LAB_TRY(ScratchFolder::create());
  LAB_TRY(runInTurns(contenders, options.program, options.runs, scratch));

  Table table{.columns = {{"vm", "VM"},
                          {"seconds", "time (s)", 3, true},
                          {"cpuSeconds", "CPU (s)", 3, true},
                          {"peakMiB", "memory (MiB)", 0, true},
                          {"speedUpOverInterpreter", "speed-up: interpreter", 2, true},
                          {"speedUpOverReference", "speed-up: reference", 2, true},
                          {"output", "output"}}};
  const Contender& reference = contenders.front();
  const auto interpreter = std::ranges::find(contenders, kInterpreter, &Contender::name);
  std::string problem;
  for (const Contender& contender : contenders) {
    const std::string difference = disagreement(contender, reference);
    if (problem.empty()) problem = difference;
    const bool hasInterpreter = interpreter != contenders.end() && &contender != &*interpreter;
    table.rows.push_back({contender.name, contender.mean(&Measurement::seconds),
                          contender.mean(&Measurement::cpuSeconds),
                          contender.mean(&Measurement::peakMebibytes),
                          hasInterpreter ? Value(contender.speedUpOver(*interpreter)) : Value(),
                          &contender != &reference ? Value(contender.speedUpOver(reference)) : Value(),
                          difference.empty() ? "agrees" : "differs"});
  }
  fmt::print("{}", table.render(format));
  if (!problem.empty()) return std::unexpected(problem);
  return {};
}

}  // namespace jkiln::lab
