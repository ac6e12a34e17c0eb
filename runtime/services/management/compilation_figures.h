#pragma once

#include <string>

#include "runtime/base/mutex.h"
#include "runtime/code/witness.h"

namespace jkiln {

// The nearest of HotSpot's levels, which tools expect: 3 counts, 1 is quick code that does not, and 4 is the
// best.
constexpr int hotSpotLevelOf(Level level) {
  if (level == Level::Llvm) return 4;
  return level == Level::Quick ? 1 : 3;
}

struct CompilationFigures {
  uint64_t count = 0;  // Of those that gave code.
  uint64_t osrCount = 0;
  uint64_t failedCount = 0;
  size_t bytecodeBytes = 0;
  size_t osrBytecodeBytes = 0;
  size_t codeBytes = 0;
  int64_t longestNanos = 0;

  // As "java/lang/String indexOf".
  std::string lastMethod;
  std::string lastFailedMethod;
  size_t lastBytecodeBytes = 0;
  bool wasLastOsr = false;
};

// Adds up what the compilers have done.
class CompilationTally final : Witness {
 public:
  explicit CompilationTally(Witnesses& witnesses);

  CompilationFigures figures();

 private:
  void compiled(Thread& thread, const CompilationReport& report) override;

  Mutex mutex_{LockRank::CompilationFigures};
  CompilationFigures figures_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
