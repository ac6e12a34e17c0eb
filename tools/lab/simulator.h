#pragma once

#include <vector>

#include "tools/lab/demand.h"

namespace jkiln::lab {

struct Prediction {
  struct Compiled {
    const MethodLog* method;
    Level level;
    bool isLoop;
    double ms;
    double cpuMillis;
  };

  double runMillis = 0;
  std::vector<Compiled> compilations;
};

// Puts the log's demand to the VM's own Scheduler under another policy. Each sample is stretched by the
// speeds of the level that it was taken at and the level that its method would have had.
Prediction predict(const RunLog& log, const std::vector<Step>& demand, const jit::Policy& policy);

}  // namespace jkiln::lab
