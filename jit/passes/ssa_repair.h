#pragma once

#include <span>

#include "jit/passes/uses.h"

namespace jkiln::jit {

// For a value that has been copied into other blocks, which together with its own dominate all its uses:
// gives each use the definition that reaches it, through new phis. Some of those may be needless.
void repairSsa(Graph& graph, Uses& uses, Node* original, std::span<Node* const> copies);

}  // namespace jkiln::jit
