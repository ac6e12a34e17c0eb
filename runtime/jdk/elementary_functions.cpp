#include "runtime/jdk/elementary_functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "runtime/jdk/natives.h"

namespace jkiln {
namespace {

double power(double base, double exponent) {
  // Compiled code multiplies when the exponent is this constant, and all tiers must agree.
  if (exponent == 2) return base * base;
  // For these C gives 1.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  return exponent == 0 ? 1 : std::pow(base, exponent);
}

struct ElementaryFunction {
  std::string_view name;
  double (*compute)(double first, double second);
};

// Math allows an error of one unit in the last place. glibc's log10 may exceed that, so it is not here.
constexpr std::array<ElementaryFunction, 6> kFunctions = {{
    {"pow", power},
    {"exp", [](double x, double /*unused*/) { return std::exp(x); }},
    {"log", [](double x, double /*unused*/) { return std::log(x); }},
    {"sin", [](double x, double /*unused*/) { return std::sin(x); }},
    {"cos", [](double x, double /*unused*/) { return std::cos(x); }},
    {"tan", [](double x, double /*unused*/) { return std::tan(x); }},
}};

double callPower(Thread& /*thread*/, double base, double exponent) { return power(base, exponent); }

template <size_t kRow>
double callUnary(Thread& /*thread*/, double value) {
  return kFunctions[kRow].compute(value, 0);
}

constexpr std::string_view kMath = "java/lang/Math";

template <size_t kRow>
constexpr NativeEntry kUnary = native<callUnary<kRow>>(kMath, kFunctions[kRow].name);

constexpr std::array kNatives = {
    native<callPower>(kMath, "pow"), kUnary<1>, kUnary<2>, kUnary<3>, kUnary<4>, kUnary<5>};
static_assert(kNatives.size() == kFunctions.size());
const NativeTable table(kNatives);

}  // namespace

std::optional<int32_t> findElementaryFunction(std::string_view name) {
  const auto* found = std::ranges::find(kFunctions, name, &ElementaryFunction::name);
  if (found == kFunctions.end()) return std::nullopt;
  return static_cast<int32_t>(found - kFunctions.begin());
}

double callElementaryFunction(int32_t function, double first, double second) {
  return kFunctions[function].compute(first, second);
}

}  // namespace jkiln
