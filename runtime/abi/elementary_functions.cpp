#include "runtime/abi/elementary_functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace jkiln {
namespace {

double power(double base, double exponent) {
  // Compiled code multiplies when the exponent is this constant, and all tiers must agree.
  if (exponent == 2) return base * base;
  // For these C gives 1.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  return exponent == 0 ? 1 : std::pow(base, exponent);
}

constexpr std::array<double (*)(double first, double second), kElementaryFunctions.size()> kFunctions = {
    power,
    [](double x, double /*unused*/) { return std::exp(x); },
    [](double x, double /*unused*/) { return std::log(x); },
    [](double x, double /*unused*/) { return std::sin(x); },
    [](double x, double /*unused*/) { return std::cos(x); },
    [](double x, double /*unused*/) { return std::tan(x); },
};

}  // namespace

std::optional<int32_t> findElementaryFunction(std::string_view name) {
  const auto* found = std::ranges::find(kElementaryFunctions, name);
  if (found == kElementaryFunctions.end()) return std::nullopt;
  return static_cast<int32_t>(found - kElementaryFunctions.begin());
}

double callElementaryFunction(int32_t function, double first, double second) {
  return kFunctions[function](first, second);
}

}  // namespace jkiln
