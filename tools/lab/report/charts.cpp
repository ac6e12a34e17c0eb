#include "tools/lab/report/charts.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

namespace jkiln::lab {

namespace {

using nlohmann::json;

struct FlameNode {
  double millis = 0;
  std::map<std::pair<size_t, bool>, double> millisByForm;  // By the place, and whether it is inlined.
  std::map<size_t, FlameNode> callees;                     // By the method's index.
};

constexpr size_t kTheVm = SIZE_MAX;

void addRows(json& rows, const FlameNode& node, size_t depth, double leastMillis) {
  std::vector<const std::pair<const size_t, FlameNode>*> callees;
  for (const auto& callee : node.callees) {
    if (callee.second.millis >= leastMillis) callees.push_back(&callee);
  }
  std::ranges::sort(callees, std::greater(), [](const auto* callee) { return callee->second.millis; });
  for (const auto* row : callees) {
    const auto& [method, callee] = *row;
    const auto [place, isInlined] = std::ranges::max_element(callee.millisByForm, {}, [](const auto& form) {
                                      return form.second;
                                    })->first;
    rows.push_back(
        {depth, method != kTheVm ? json(method) : json(), place, isInlined, rounded(callee.millis)});
    addRows(rows, callee, depth + 1, leastMillis);
  }
}

}  // namespace

double rounded(double number) { return std::round(number * 100) / 100; }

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
  std::vector<int64_t> cacheBytes(count);
  for (const Compilation& compilation : log.compilations) {
    int64_t& most = cacheBytes[sliceOf(compilation.ms)];
    most = std::max(most, static_cast<int64_t>(std::clamp(compilation.cacheUsedBytes, 0.0, 1e18)));
  }
  return {{"cacheBytes", cacheBytes}, {"sliceMs", sliceMillis}, {"places", places}, {"queues", queues}};
}

json costliestCompilationsOf(const RunLog& log) {
  constexpr size_t kMostDots = 3000;
  std::vector<const Compilation*> compiled;
  for (const Compilation& compilation : log.compilations) {
    if (!compilation.isRestored) compiled.push_back(&compilation);
  }
  std::ranges::sort(compiled, std::greater(), &Compilation::cpuMillis);
  compiled.resize(std::min(compiled.size(), kMostDots));
  json dots = json::array();
  for (const Compilation* each : compiled) {
    dots.push_back({{"method", each->method->index},
                    {"level", nameOf(each->level)},
                    {"ms", rounded(each->ms)},
                    {"cpuMs", rounded(each->cpuMillis)}});
  }
  return dots;
}

json flameOf(const RunLog& log) {
  constexpr double kLeastShare = 0.001;
  constexpr size_t kMostDepth = 600;
  FlameNode root;
  for (const LoggedSample& sample : log.samples) {
    std::vector<const LoggedFrame*> stack;
    for (const LoggedFrame* frame = sample.frame; frame != nullptr && stack.size() < kMostDepth;
         frame = frame->caller) {
      stack.push_back(frame);
    }
    FlameNode* node = &root;
    const auto enter = [&](size_t method, size_t place, bool isInlined) {
      node = &node->callees[method];
      node->millis += sample.millis;
      node->millisByForm[{place, isInlined}] += sample.millis;
    };
    std::for_each(stack.rbegin(), stack.rend(), [&](const LoggedFrame* frame) {
      enter(frame->method->index, frame->place, frame->isInlined);
    });
    if (sample.place == kRuntime) enter(kTheVm, kRuntime, false);
  }
  json rows = json::array();
  addRows(rows, root, 0, kLeastShare * log.totalMillis());
  return rows;
}

}  // namespace jkiln::lab
