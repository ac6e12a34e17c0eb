#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <llvm/IR/DebugLoc.h>
#include <llvm/IR/Function.h>

#include "jit/ir/origins.h"

namespace jkiln::jit {

// The origins of nodes go through LLVM as the numbers of source lines, and come back in DWARF's line table.

// Makes LLVM keep the lines of the function.
void keepLines(llvm::Function& function);
llvm::DebugLoc lineFor(const llvm::Function& function, uint32_t origin);
// From the section .debug_line.
std::vector<OriginMark> readLines(std::span<const uint8_t> section);

}  // namespace jkiln::jit
