#pragma once

#include <vector>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

// Whether the node allocates an object that could be kept in values.
bool isReplaceable(Facts& facts, const Node& node);

// By block id: the references that may be such objects, and are needed from the start of that block on. The
// block's own phis are not among them.
std::vector<std::vector<Node*>> findLiveCandidates(const Graph& graph, Facts& facts);

// Whether the receiver of an Invoke has an unknown class, and may come out of an object that can be replaced.
bool mayHideReceiver(const Graph& graph, Facts& facts);

}  // namespace jkiln::jit
