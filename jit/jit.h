#pragma once

#include <expected>
#include <string>

#include "runtime/execution/tiers.h"
#include "runtime/support/options.h"

namespace jkiln::jit {

// The JIT, which lives as long as the process, or null under -Xint. Fails with a message for the user if the
// options ask for what there is not. Call it early: the code cache is then mapped within a short call of the
// VM.
std::expected<Compiler*, std::string> createCompiler(const Options& options);

}  // namespace jkiln::jit
