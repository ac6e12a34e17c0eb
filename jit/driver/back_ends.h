#pragma once

#include <expected>
#include <memory>
#include <string>

#include "jit/ir/back_end.h"
#include "jit/policy/scheduler.h"
#include "runtime/base/options.h"

namespace jkiln::jit {

// For one compiler thread.
std::expected<std::unique_ptr<BackEnd>, std::string> createBackEnd(Lane lane, const CompilerOptions& options);

}  // namespace jkiln::jit
