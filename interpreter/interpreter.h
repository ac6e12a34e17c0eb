#pragma once

#include "runtime/code/tiers.h"

namespace jkiln {

// The profiling interpreter. It has no state of its own, so one serves every thread.
std::unique_ptr<Interpreter> createInterpreter();

}  // namespace jkiln
