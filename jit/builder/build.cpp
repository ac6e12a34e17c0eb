#include "jit/builder/build.h"

#include <algorithm>

namespace jkiln::jit {

namespace {

// Each costs a compilation. Beyond so many, a method is compiled whole.
constexpr uint32_t kMostDeoptimizations = 24;

}  // namespace

Build::Build(Facts& source, Graph& result, const BuildRequest& request)
    : facts(source),
      graph(result),
      level(request.level),
      surveyedCalls(request.surveyedCalls),
      usesProfile(result.target.options.usesProfile && source.historyOf(request.method).hasProfile),
      mayGuess(usesProfile && source.historyOf(request.method).deoptimizations < kMostDeoptimizations),
      mayGuessByContext(mayGuess && level == Level::Llvm && !request.isWary),
      postponesCalls(usesProfile && level >= Level::Surveying) {}

const MethodPlan& Build::planOf(MethodId method) {
  return plans_.try_emplace(method, facts, method, usesProfile, graph.target.options.keepsLocals)
      .first->second;
}

uint32_t Build::record(uint32_t caller, InlineRecord decision) {
  decision.depth = caller == InlineRecord::kRoot ? 0 : decisions_[caller].record.depth + 1;
  decisions_.push_back({caller, decision});
  return static_cast<uint32_t>(decisions_.size() - 1);
}

void Build::publishRecords() {
  // The root's calls are the last row.
  std::vector<std::vector<uint32_t>> callsIn(decisions_.size() + 1);
  for (uint32_t index = 0; index < decisions_.size(); ++index) {
    callsIn[std::min<size_t>(decisions_[index].caller, decisions_.size())].push_back(index);
  }
  const auto publish = [&](this const auto& self, std::vector<uint32_t>& calls) -> void {
    std::ranges::sort(calls, {},
                      [&](uint32_t index) { return std::pair(decisions_[index].record.bci, index); });
    for (const uint32_t index : calls) {
      graph.inlining.push_back(decisions_[index].record);
      self(callsIn[index]);
    }
  };
  publish(callsIn.back());
}

}  // namespace jkiln::jit
