#pragma once

#include <expected>
#include <memory>
#include <string>

#include "jit/back_end.h"

namespace jkiln::jit {

// Fails, with a message for the user, if the processor lacks an instruction that the code would use.
std::expected<std::unique_ptr<BackEnd>, std::string> createQuickBackEnd();

}  // namespace jkiln::jit
