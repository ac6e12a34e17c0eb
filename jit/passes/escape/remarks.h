#pragma once

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

// Remarks that the allocation has become values, if the graph takes remarks.
void remarkOnRemoval(Graph& graph, Facts& facts, const Node& allocation);
// Once all that can be removed has been: says why each allocation that is left must stay.
void remarkOnEscapes(Graph& graph, Facts& facts);

}  // namespace jkiln::jit
