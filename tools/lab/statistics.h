#pragma once

#include <span>

#include "tools/lab/table.h"

namespace jkiln::lab {

// The geometric mean of positive values, with Student's interval for the mean of their logarithms. Noise in
// timings and in their ratios multiplies, and this interval never reaches below zero.
Estimate geometricMean(std::span<const double> values);

}  // namespace jkiln::lab
