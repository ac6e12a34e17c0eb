#pragma once

#include "jit/builder/calls/invocation.h"

namespace jkiln::jit {

// Replaces an Invoke by what an Invocation writes for it, in blocks of their own. Those are added to the end
// of the graph's, and may leave others unreachable. Returns how many nodes they hold.
uint32_t splice(Build& build, Node* invoke, Timing timing);

}  // namespace jkiln::jit
