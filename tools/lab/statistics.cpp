#include "tools/lab/statistics.h"

#include <array>
#include <cmath>

namespace jkiln::lab {
namespace {

// The 97.5% quantile of Student's distribution.
double studentQuantile(size_t degrees) {
  constexpr std::array kFirst = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228};
  if (degrees <= kFirst.size()) return kFirst[degrees - 1];
  // The Cornish-Fisher expansion, which from here on is good to three digits.
  const auto count = static_cast<double>(degrees);
  return 1.960 + 2.372 / count + 2.823 / (count * count);
}

}  // namespace

Estimate geometricMean(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  for (const double value : values) {
    mean += std::log(value) / count;
  }
  if (values.size() < 2) return {.value = std::exp(mean)};

  double variance = 0;
  for (const double value : values) {
    variance += std::pow(std::log(value) - mean, 2) / (count - 1);
  }
  const double margin = studentQuantile(values.size() - 1) * std::sqrt(variance / count);
  return {std::exp(mean), std::exp(mean - margin), std::exp(mean + margin), true};
}

}  // namespace jkiln::lab
