#include "jit/policy/policies.h"
#include "tools/lab/commands.h"
#include "tools/lab/simulator.h"

namespace jkiln::lab {
namespace {

Prediction asLogged(const RunLog& log) {
  Prediction logged{.runMillis = log.endMs};
  for (const Compilation& each : log.compilations) {
    if (each.isRestored) continue;
    logged.compilations.push_back(
        {each.method, each.level, each.osrBci.has_value(), each.ms, each.cpuMillis});
  }
  return logged;
}

std::vector<Value> summaryOf(const std::string& policy, std::string_view source,
                             const Prediction& prediction) {
  double cpuMillis = 0;
  int64_t quickCount = 0;
  int64_t llvmCount = 0;
  for (const Prediction::Compiled& compiled : prediction.compilations) {
    cpuMillis += compiled.cpuMillis;
    ++(compiled.level == Level::Llvm ? llvmCount : quickCount);
  }
  return {policy, std::string(source), prediction.runMillis / 1000, cpuMillis / 1000, quickCount, llvmCount};
}

}  // namespace

Result<> simulate(const SimulateOptions& options, Format format) {
  const RunLog log = LAB_TRY(RunLog::read(options.log));
  const std::vector<Step> demand = demandOf(log);
  Table summary{.columns = {{"policy", "policy"},
                            {"source", "source"},
                            {"seconds", "time (s)", 3},
                            {"compileCpuSeconds", "compile CPU (s)", 3},
                            {"quick", "quick"},
                            {"llvm", "llvm"}}};
  Table list{.columns = {{"policy", "policy"},
                         {"ms", "at (ms)", 1},
                         {"level", "level"},
                         {"entry", "entry"},
                         {"cpuMs", "CPU (ms)", 2},
                         {"method", "method"}}};
  summary.rows.push_back(summaryOf(log.policy.empty() ? "-Xint" : log.policy, "logged", asLogged(log)));
  for (const std::string& name : options.policies) {
    const auto policy = LAB_TRY(jit::createPolicy(name == "replay" ? "replay,log=" + options.log : name));
    const Prediction prediction = predict(log, demand, *policy);
    summary.rows.push_back(summaryOf(name, "predicted", prediction));
    for (const Prediction::Compiled& compiled : prediction.compilations) {
      list.rows.push_back({name, compiled.ms, std::string(nameOf(compiled.level)),
                           compiled.isLoop ? "loop" : "call", compiled.cpuMillis, compiled.method->title()});
    }
  }
  fmt::print("{}", (options.listsCompilations ? list : summary).render(format));
  return {};
}

}  // namespace jkiln::lab
