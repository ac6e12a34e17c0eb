#pragma once

#include <string>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// The first broken rule of the IR: edges, placement, types, and that definitions dominate uses. Empty if
// none.
std::string findFlaw(const Graph& graph);

}  // namespace jkiln::jit
