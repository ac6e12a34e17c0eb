#pragma once

#include <string>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

enum class PrintDetail : uint8_t { Code, CodeAndStates };

// The graph as text. Nodes and blocks go by their ids.
std::string printGraph(const Graph& graph, Facts& facts, PrintDetail detail = PrintDetail::CodeAndStates);

}  // namespace jkiln::jit
