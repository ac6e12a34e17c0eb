#pragma once

#include "runtime/execution/tiers.h"

namespace jkiln {

// The profiling interpreter. It has no state of its own, so one serves every thread.
Interpreter* createInterpreter();

}  // namespace jkiln
