#include <algorithm>
#include <cmath>
#include <filesystem>

#include <nlohmann/json.hpp>

#include "runtime/base/event_reader.h"
#include "tools/lab/commands.h"
#include "tools/lab/page.h"
#include "tools/lab/payback.h"

// The data of page/report.js, and the same methods as a table.
namespace jkiln::lab {
namespace {

using nlohmann::json;

// Keeps the page small.
double rounded(double number) { return std::round(number * 100) / 100; }

double compileMillisOf(const MethodLog& method) {
  double total = 0;
  for (const Compilation* compilation : method.compilations) {
    total += compilation->cpuMillis;
  }
  return total;
}

bool isOfInterest(const MethodLog& method) {
  return method.totalMillis() > 0 || !method.compilations.empty() || !method.declined.empty();
}

// Whether code came from the store, or else why the last that it had did not.
std::string storeOutcome(const MethodLog& method) {
  if (std::ranges::any_of(method.compilations, &Compilation::isRestored)) return "restored";
  return method.declined.empty() ? "" : method.declined.back().reason;
}

std::string paybackName(const MethodLog& method) {
  return method.compilations.empty() ? "" : std::string(nameOf(paybackOf(method)));
}

// Time is cut into slices, each of enough samples to show shares.
json timelineOf(const RunLog& log) {
  constexpr double kLeastSliceMillis = 40;
  constexpr double kMostSlices = 120;
  const double sliceMillis = std::max(kLeastSliceMillis, log.endMs / kMostSlices);
  const auto sliceOf = [&](double ms) { return static_cast<size_t>(ms / sliceMillis); };
  const size_t count = sliceOf(log.endMs) + 1;
  std::vector<MillisByPlace> places(count);
  std::vector<std::array<uint32_t, 2>> queues(count);
  for (const LoggedSample& sample : log.samples) {
    places[sliceOf(sample.ms)][sample.place] += sample.millis;
  }
  for (const QueueLengths& lengths : log.queues) {
    auto& longest = queues[sliceOf(lengths.ms)];
    longest = {std::max(longest[0], lengths.quick), std::max(longest[1], lengths.llvm)};
  }
  return {{"sliceMs", sliceMillis}, {"places", places}, {"queues", queues}};
}

json dataOf(const Compilation& compilation) {
  json calls = json::array();
  for (const InlinedCall& call : compilation.calls) {
    calls.push_back({call.depth, call.bci, call.callee->index, call.isInlined ? 1 : 0, call.reason,
                     rounded(call.frequency)});
  }
  json exits = json::array();
  for (const Deoptimization& exit : compilation.deoptimizations) {
    exits.push_back(
        {{"ms", rounded(exit.ms)}, {"reason", exit.reason}, {"site", exit.site->index}, {"bci", exit.bci}});
  }
  return {{"method", compilation.method->index},
          {"level", nameOf(compilation.level)},
          {"loop", compilation.osrBci ? json(*compilation.osrBci) : json()},
          {"refusal", compilation.isRefused ? compilation.reason : ""},
          {"isRestored", compilation.isRestored},
          {"ms", rounded(compilation.ms)},
          {"cpuMs", rounded(compilation.cpuMillis)},
          {"waitedMs", rounded(compilation.waitedMillis)},
          {"ranMs", compilation.sampledMillis},
          {"savedMs", rounded(savedMillis(compilation))},
          {"payback", nameOf(paybackOf(compilation))},
          {"bytes", compilation.codeBytes},
          {"cacheBytes", compilation.cacheUsedBytes},
          {"retirement", compilation.isEvicted ? "evicted" : compilation.retirement},
          {"calls", std::move(calls)},
          {"exits", std::move(exits)}};
}

json dataOf(const RunLog& log) {
  json names = json::array();
  json methods = json::array();
  json declined = json::array();
  for (const MethodLog& method : log.methods) {
    names.push_back(stableName(method.name));
    for (const Declined& each : method.declined) {
      declined.push_back({{"method", method.index},
                          {"level", nameOf(each.level)},
                          {"reason", each.reason},
                          {"subject", each.subject}});
    }
    if (!isOfInterest(method)) continue;
    methods.push_back({{"method", method.index},
                       {"level", nameOf(method.bestLevel())},
                       {"places", method.sampledMillis},
                       {"compileMs", rounded(compileMillisOf(method))},
                       {"payback", paybackName(method)},
                       {"missedMs", rounded(missedMillis(log, method))}});
  }
  json compilations = json::array();
  for (const Compilation& compilation : log.compilations) {
    compilations.push_back(dataOf(compilation));
  }
  return {{"title", log.path},
          {"policy", log.policy.empty() ? "none (-Xint)" : log.policy},
          {"store", log.store},
          {"declined", std::move(declined)},
          {"isCutOff", !log.hasEnded},
          {"endMs", log.endMs},
          {"pauseMs", log.pauseMillis},
          {"cacheBytes", log.cacheBytes},
          {"places", log.sampledMillis},
          {"timeline", timelineOf(log)},
          {"names", std::move(names)},
          {"methods", std::move(methods)},
          {"compilations", std::move(compilations)}};
}

void addMethods(const RunLog& log, Table& table) {
  std::vector<const MethodLog*> methods;
  for (const MethodLog& method : log.methods) {
    if (isOfInterest(method)) methods.push_back(&method);
  }
  std::ranges::sort(methods, {},
                    [](const MethodLog* each) { return std::pair(-each->totalMillis(), each->index); });
  for (const MethodLog* method : methods) {
    table.rows.push_back({log.path, method->totalMillis(), method->sampledMillis[placeOf(Level::Interpreter)],
                          std::string(nameOf(method->bestLevel())), compileMillisOf(*method),
                          paybackName(*method), missedMillis(log, *method), storeOutcome(*method),
                          method->name});
  }
}

}  // namespace

Result<> report(const ReportOptions& options, Format format) {
  json runs = json::array();
  Table table{.columns = {{"log", "log"},
                          {"ms", "time (ms)"},
                          {"interpretedMs", "interpreted"},
                          {"level", "level"},
                          {"compileMs", "compile (ms)", 1},
                          {"payback", "payback"},
                          {"missedMs", "missed (ms)"},
                          {"store", "store"},
                          {"method", "method"}}};
  for (const std::string& path : options.logs) {
    std::error_code absent;
    if (std::filesystem::equivalent(path, options.page, absent))
      return failure("the page would replace the log {}", path);
    const RunLog log = LAB_TRY(RunLog::read(path));
    addMethods(log, table);
    if (!options.page.empty()) runs.push_back(dataOf(log));
  }
  if (options.page.empty() || format != Format::Text) fmt::print("{}", table.render(format));
  if (options.page.empty()) return {};
  const json data = {{"placeNames", kPlaceNames}, {"runs", std::move(runs)}};
  return writePage(options.page, Page::Report, data.dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace jkiln::lab
