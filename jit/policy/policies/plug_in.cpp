// A policy in a shared library.
#include <dlfcn.h>

#include <array>

#include <fmt/core.h>

#include "jit/policy/jkiln_policy.h"
#include "jit/policy/policies.h"

namespace jkiln::jit {

namespace {

static_assert(JkilnLevelCount == kLevelCount && JkilnLlvm == static_cast<int>(Level::Llvm));

class PlugInPolicy final : public Policy {
 public:
  PlugInPolicy(const JkilnPolicy& plugIn, Parameters& parameters) : plugIn_(plugIn) {
    for (size_t index = 0; index < values_.size() && plugIn.parameters[index].name != nullptr; ++index) {
      values_[index] = parameters.number(plugIn.parameters[index].name, plugIn.parameters[index].byDefault);
    }
  }

  Decision decide(const Situation& situation) const override {
    const std::string name = plugIn_.readsNames ? situation.method.name() : "";
    const Resources& resources = situation.resources;
    JkilnCandidate candidate{.method = plugIn_.readsNames ? name.c_str() : nullptr,
                             .isLoop = situation.isLoop,
                             .level = static_cast<JkilnLevel>(situation.level),
                             .bytecodeBytes = situation.bytecodeBytes,
                             .codeBytes = situation.codeBytes,
                             .setbacks = situation.setbacks,
                             .earlierRuns = situation.earlierRuns,
                             .calls = situation.counters.calls,
                             .loops = situation.counters.loops,
                             .sampledMillis = situation.sampledMillis,
                             .share = situation.share,
                             .workMillis = situation.workMillis,
                             .quickQueueLength = static_cast<uint32_t>(resources.quickQueueLength),
                             .llvmQueueLength = static_cast<uint32_t>(resources.llvmQueueLength),
                             .processors = resources.processors,
                             .busyProcessors = resources.busyProcessors};
    for (size_t index = 0; index < kLevelCount; ++index) {
      const auto level = static_cast<Level>(index);
      candidate.compileMillis[index] = level != Level::Interpreter ? situation.compileMillis(level) : 0;
      candidate.speed[index] = speedOf(level);
    }
    const JkilnDecision decision = plugIn_.decide(&candidate, values_.data());
    return {.level = static_cast<Level>(std::clamp<int>(decision.level, JkilnInterpreter, JkilnLlvm)),
            .reason = decision.reason != nullptr ? decision.reason : "its measure",
            .value = decision.value,
            .limit = decision.limit};
  }

  Counters leastCounts() const override { return {.calls = 64, .loops = 1024}; }

 private:
  const JkilnPolicy& plugIn_;
  std::array<double, JkilnMostParameters> values_{};
};

}  // namespace

// The library is never closed, for decisions point at its literals.
std::unique_ptr<Policy> makePlugInPolicy(const std::string& path, Parameters& parameters) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto* plugIn =
      static_cast<const JkilnPolicy*>(library != nullptr ? dlsym(library, "jkilnPolicy") : nullptr);
  if (plugIn == nullptr) {
    parameters.complain(dlerror());
  } else if (plugIn->version != JkilnPolicyVersion) {
    parameters.complain(fmt::format("the plug-in is of version {}, and this jkiln knows {}", plugIn->version,
                                    std::to_underlying(JkilnPolicyVersion)));
  } else if (plugIn->decide == nullptr) {
    parameters.complain("the plug-in has no function to decide");
  } else {
    return std::make_unique<PlugInPolicy>(*plugIn, parameters);
  }
  return nullptr;
}

}  // namespace jkiln::jit
