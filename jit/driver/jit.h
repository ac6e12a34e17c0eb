#pragma once

#include <expected>
#include <string>

#include "runtime/base/options.h"
#include "runtime/code/tiers.h"

namespace jkiln::jit {

// The JIT, or null under -Xint. Fails with a message for the user if the
// options ask for what there is not. Call it early: the code cache is then mapped within a short call of the
// VM.
std::expected<std::unique_ptr<Compiler>, std::string> createCompiler(const Options& options);

}  // namespace jkiln::jit
