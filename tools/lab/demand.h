#pragma once

#include <vector>

#include "tools/lab/run_log.h"

// What the program of a log asked of its methods, apart from how that run chose to compile them.
namespace jkiln::lab {

struct Step {
  enum class Kind : uint8_t {
    Counts,    // The method was called, and its loops turned.
    Sample,    // It ran for `millis` at `level`. With no method, the time was not Java's.
    Surprise,  // It did something that speculating code is not ready for.
  };

  Kind kind;
  double ms;  // In the logged run.
  const MethodLog* method;
  double calls = 0;
  double loops = 0;
  double millis = 0;
  Level level = Level::Interpreter;
};

// In order of time.
std::vector<Step> demandOf(const RunLog& log);

}  // namespace jkiln::lab
