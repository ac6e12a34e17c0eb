#include <algorithm>
#include <filesystem>

#include <nlohmann/json.hpp>

#include "runtime/base/text.h"
#include "tools/lab/commands.h"
#include "tools/lab/findings.h"
#include "tools/lab/page.h"
#include "tools/lab/payback.h"
#include "tools/lab/report/run_data.h"
#include "tools/lab/story.h"

namespace jkiln::lab {

namespace {

// Whether code came from the store, or else why the last that it had did not.
std::string storeOutcome(const MethodLog& method) {
  if (std::ranges::any_of(method.compilations, &Compilation::isRestored)) return "restored";
  return method.declined.empty() ? "" : method.declined.back().reason;
}

void addMethods(const RunLog& log, Table& table) {
  std::vector<const MethodLog*> methods;
  for (const MethodLog& method : log.methods) {
    if (!method.counts.empty() || method.self.samples != 0 || !method.compilations.empty() ||
        !method.declined.empty())
      methods.push_back(&method);
  }
  std::ranges::sort(methods, std::greater(),
                    [](const MethodLog* each) { return std::pair(each->self.millis, each->totalMillis()); });
  for (const MethodLog* method : methods) {
    table.rows.push_back({log.path, method->self.millis, int64_t{method->self.samples}, method->totalMillis(),
                          method->sampledMillis[placeOf(Level::Interpreter)],
                          int64_t{method->finalCounts().calls},
                          std::string(kPlaceNames[method->finalPlace()]), method->compileMillis(),
                          std::string(splitOnce(paybackName(*method), ',').first), missedMillis(log, *method),
                          storeOutcome(*method), method->title()});
  }
}

Result<> checkExists(std::string_view option, const std::string& path) {
  for (const std::string& entry : split(path, ':')) {
    std::error_code absent;
    if (!entry.empty() && !entry.ends_with('*') && !std::filesystem::exists(entry, absent))
      return failure("{} names {}, which does not exist", option, entry);
  }
  return {};
}

}  // namespace

Result<> report(const ReportOptions& options, Format format) {
  LAB_TRY(checkExists("--class-path", options.classPath));
  LAB_TRY(checkExists("--source-path", options.sourcePath));
  nlohmann::json runs = nlohmann::json::array();
  Table table{.columns = {{"log", "log"},
                          {"selfMs", "self (ms)"},
                          {"samples", "samples"},
                          {"ms", "own code (ms)"},
                          {"interpretedMs", "interpreted"},
                          {"calls", "calls"},
                          {"level", "level"},
                          {"compileMs", "compile (ms)", 1},
                          {"payback", "payback"},
                          {"missedMs", "missed (ms)"},
                          {"store", "store"},
                          {"method", "method"}}};
  const bool printsTable = options.page.empty() || format != Format::Text;
  for (const std::string& path : options.logs) {
    std::error_code absent;
    if (std::filesystem::equivalent(path, options.page, absent))
      return failure("the page would replace the log {}", path);
    const RunLog log = LAB_TRY(RunLog::read(path));
    if (printsTable) addMethods(log, table);
    if (!options.page.empty()) runs.push_back(dataOf(log, {options.classPath, options.sourcePath}));
    for (const Finding& finding : format == Format::Text ? findingsOf(log) : std::vector<Finding>()) {
      fmt::print("{}: {} {}\n", path, finding.method->title(), finding.text);
    }
  }
  if (printsTable) fmt::print("{}", table.render(format));
  if (options.page.empty()) return {};
  return writePage(options.page, Page::Report, {{"placeNames", kPlaceNames}, {"runs", std::move(runs)}});
}

}  // namespace jkiln::lab
