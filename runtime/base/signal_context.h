#pragma once

#include <cstdint>

namespace jkiln::cpu {

// The program counter in a signal's ucontext_t.
uintptr_t programCounter(const void* context);
void setProgramCounter(void* context, uintptr_t address);
uintptr_t framePointer(const void* context);
// The register in which a `preserve_none` function is given its first argument, as long as it leaves it
// there.
uintptr_t firstHandlerArgument(const void* context);

}  // namespace jkiln::cpu
