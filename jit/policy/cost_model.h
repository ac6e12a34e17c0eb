#pragma once

#include <array>
#include <cstdint>

#include "runtime/base/level.h"

// What code of each level costs to make, and how fast it runs.
namespace jkiln::jit {

// How many times faster than the interpreter a level's code is, on real programs.
constexpr double speedOf(Level level) {
  constexpr std::array<double, kLevelCount> kSpeeds = {1, 3, 7, 7, 11};
  return kSpeeds[static_cast<size_t>(level)];
}

// `workMillis` is in the interpreter's time.
constexpr double savedMillis(double workMillis, Level from, Level to) {
  return workMillis / speedOf(from) - workMillis / speedOf(to);
}

// The interpreter's time for so many calls and backward branches of a method.
double interpretedMillis(double calls, double loops, uint32_t bytecodeBytes);

struct MethodSize {
  uint32_t bytecodeBytes = 0;
  uint32_t quickCodeBytes = 0;  // If it has such code: a better guide, for it includes what gets inlined.
};

// Predicts compile times from sizes, and corrects itself for the machine and the program as it sees them.
class CostModel {
 public:
  double compileMillis(Level level, MethodSize size) const;
  void observe(Level level, MethodSize size, double millis);

 private:
  struct Totals {
    double predictedMillis = 0;
    double observedMillis = 0;
  };

  std::array<Totals, kLevelCount> totals_;
};

}  // namespace jkiln::jit
