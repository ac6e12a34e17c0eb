#include "jit/policy/policies.h"

#include <array>

#include <fmt/format.h>

#include "runtime/base/text.h"

namespace jkiln::jit {
namespace {

struct Row {
  std::string_view name;
  PolicyMaker* make;
};

constexpr std::array kPolicies = {
    Row{"threshold", makeThresholdPolicy}, Row{"tiered", makeTieredPolicy},
    Row{"sampling", makeSamplingPolicy},   Row{"cost-benefit", makeCostBenefitPolicy},
    Row{"replay", makeReplayPolicy},       Row{"eager", makeEagerPolicy},
};

}  // namespace

std::vector<std::string_view> policyNames() {
  std::vector<std::string_view> names;
  std::ranges::transform(kPolicies, std::back_inserter(names), &Row::name);
  return names;
}

std::expected<std::unique_ptr<Policy>, std::string> createPolicy(std::string_view text) {
  const auto [name, list] = splitOnce(text, ',');
  const auto* row = std::ranges::find(kPolicies, name, &Row::name);
  if (row == kPolicies.end() && !name.contains('/')) {
    return std::unexpected(
        fmt::format("Unknown policy '{}'; the policies are {}, and a plug-in's path has a slash", name,
                    fmt::join(policyNames(), ", ")));
  }
  Parameters parameters(list);
  std::unique_ptr<Policy> policy =
      row != kPolicies.end() ? row->make(parameters) : makePlugInPolicy(std::string(name), parameters);
  if (const std::string problem = parameters.problem(); !problem.empty()) {
    return std::unexpected(fmt::format("In the policy {}, {}", name, problem));
  }
  return policy;
}

}  // namespace jkiln::jit
