#pragma once

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

// After parsing: puts the blocks in reverse post order, and completes the loops, so that passes can follow.
void tidy(Graph& graph, Facts& facts);

}  // namespace jkiln::jit
