#pragma once

#include <span>

#include "jit/ir/ir.h"
#include "jit/llvm/call_sites.h"
#include "jit/llvm/references.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace jkiln::jit {

// Adds a lowered graph to `module`, as its one function.
llvm::Function& translate(const Graph& graph, llvm::Module& module, SideTables& tables);

// Puts a copy of one of the graph's barriers after each of the writes.
void insertBarriers(const Graph& graph, std::span<const ReferenceWrite> writes, SideTables& tables);

}  // namespace jkiln::jit
