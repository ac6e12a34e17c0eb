#pragma once

#include "runtime/code/frames.h"

namespace jkiln {

// The event `deoptimized`. The frame is the thread's newest, and has yet to be copied out.
void logDeoptimization(const CompiledFrame& frame, const DeoptState& state, DeoptReason reason);

}  // namespace jkiln
