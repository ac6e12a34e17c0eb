#pragma once

#include <memory>
#include <span>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

// A lowered graph of arithmetic, branches, switches, loops and leaf calls, in which `variables` values are
// live throughout. They are its parameters, and it returns a Long that depends on them all.
std::unique_ptr<Graph> randomGraph(uint32_t seed, size_t variables, size_t statements);

// Runs such a graph by folding each node in turn. The arguments are constants of the graph.
int64_t interpret(Graph& graph, Facts& facts, std::span<Node* const> arguments);

}  // namespace jkiln::jit
