#pragma once

#include "jit/ir/machine_code.h"

// Functions in the C convention, in each CPU's own instructions.
namespace jkiln::jit::samples {

// Jumps to external 0.
MachineCode jumpToExternal();
// Returns the address of class 0, formed as the LLVM back end forms it.
MachineCode returnClass();

}  // namespace jkiln::jit::samples
