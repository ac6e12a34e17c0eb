#pragma once

#include "jit/ir/ir.h"
#include "jit/llvm/call_sites.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace jkiln::jit {

// Adds a lowered graph to `module`, as its one function.
llvm::Function& translate(const Graph& graph, llvm::Module& module, SideTables& tables);

}  // namespace jkiln::jit
