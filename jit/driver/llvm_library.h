#pragma once

#include <expected>
#include <memory>
#include <string>

#include "jit/back_end.h"

namespace jkiln::jit {

// Loads libjkiln-llvm.so from `folder`, for good.
std::expected<std::unique_ptr<BackEnd>, std::string> loadLlvmBackEnd(const std::string& folder);
// The folder that holds the VM's own library.
std::string vmLibraryFolder();

}  // namespace jkiln::jit
