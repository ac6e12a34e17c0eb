#pragma once

#include <string>
#include <vector>

#include "tools/lab/run_log.h"

namespace jkiln::lab {

// What to look at first.
struct Finding {
  const MethodLog* method;
  double millis;  // At stake: the time that is spent where the trouble is, of which a cure would save a part.
  std::string text;  // It goes on from the method's name.
};

// A few. The first is the method that took the most time, if any took some; troubles follow, the gravest
// first.
std::vector<Finding> findingsOf(const RunLog& log);

}  // namespace jkiln::lab
