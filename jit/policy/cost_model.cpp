#include "jit/policy/cost_model.h"

#include <cmath>

namespace jkiln::jit {
namespace {

double uncorrectedMillis(Level level, MethodSize size) {
  if (level == Level::Surveying) return 0.3 + 0.005 * size.bytecodeBytes;
  if (level != Level::Llvm) return 0.1 + 0.002 * size.bytecodeBytes;
  constexpr uint32_t kCodeBytesPerBytecode = 8;
  return 3 +
         0.01 * (size.quickCodeBytes != 0 ? size.quickCodeBytes : kCodeBytesPerBytecode * size.bytecodeBytes);
}

}  // namespace

double interpretedMillis(double calls, double loops, uint32_t bytecodeBytes) {
  constexpr double kMillisPerInstruction = 1.5e-6;
  constexpr double kInstructionsPerLoop = 20;
  // A method that is still interpreted is seldom in the processor's caches, and many of its calls cross into
  // compiled code or out of it. On javac that is most of its time.
  constexpr double kMillisPerCall = 70e-6;
  // One call runs only a part of a large method.
  const double instructionsPerCall = 12 + 2 * std::sqrt(bytecodeBytes);
  return calls * kMillisPerCall +
         (calls * instructionsPerCall + loops * kInstructionsPerLoop) * kMillisPerInstruction;
}

double CostModel::compileMillis(Level level, MethodSize size) const {
  // As if some compilations had been just as predicted, so that the first real ones do not count for all.
  const double prior = 20 * uncorrectedMillis(level, {});
  const Totals& totals = totals_[static_cast<size_t>(level)];
  return uncorrectedMillis(level, size) * (prior + totals.observedMillis) / (prior + totals.predictedMillis);
}

void CostModel::observe(Level level, MethodSize size, double millis) {
  Totals& totals = totals_[static_cast<size_t>(level)];
  totals.predictedMillis += uncorrectedMillis(level, size);
  totals.observedMillis += millis;
}

}  // namespace jkiln::jit
