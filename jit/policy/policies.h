#pragma once

#include <algorithm>
#include <cmath>
#include <expected>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "jit/policy/parameters.h"
#include "jit/policy/policy.h"

// The policies that -XX:Policy can name. Each is a file in policies/.
namespace jkiln::jit {

inline constexpr std::string_view kDefaultPolicy = "cost-benefit";

// `text` is NAME[,key=value...], where a name with a slash is the path of a plug-in. Fails with a message for
// the user.
std::expected<std::unique_ptr<Policy>, std::string> createPolicy(std::string_view text);
std::vector<std::string_view> policyNames();

using PolicyMaker = std::unique_ptr<Policy>(Parameters& parameters);
PolicyMaker makeThresholdPolicy;
PolicyMaker makeTieredPolicy;
PolicyMaker makeSamplingPolicy;
PolicyMaker makeCostBenefitPolicy;
PolicyMaker makeReplayPolicy;
PolicyMaker makeEagerPolicy;
// Null, with a complaint, if it cannot be loaded.
std::unique_ptr<Policy> makePlugInPolicy(const std::string& path, Parameters& parameters);

// A factor for thresholds. After a setback the profile need only take in the new behaviour, which takes less
// than a first profile. A candidate that keeps failing waits ever longer, so compiling it takes ever less of
// the time.
inline double backOff(uint32_t setbacks) {
  constexpr uint32_t kMostSetbacks = 32;
  return setbacks == 0 ? 1 : std::exp2(std::min(setbacks, kMostSetbacks) / 2.0 - 1.5);
}

// For Decision::askAgainAfter and Policy::leastCounts. A loop must look for its code often, and the odd step
// keeps it from always reporting from one header.
inline Counters steps(double calls, double loops) {
  constexpr double kMostCalls = 1 << 24;
  constexpr double kMostLoops = 2039;
  return {.calls = static_cast<uint32_t>(std::clamp(calls, 1.0, kMostCalls)),
          .loops = static_cast<uint32_t>(std::clamp(loops, 1.0, kMostLoops))};
}

}  // namespace jkiln::jit
