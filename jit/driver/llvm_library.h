#pragma once

#include <expected>
#include <memory>
#include <string>

#include "jit/ir/back_end.h"
#include "runtime/base/options.h"

namespace jkiln::jit {

// Loads libjkiln-llvm.so from `folder`, for good. Its compilations are contained, under the limits of
// `options`.
std::expected<std::unique_ptr<BackEnd>, std::string> loadLlvmBackEnd(const std::string& folder,
                                                                     const CompilerOptions& options);
// The build id of the libjkiln-llvm.so that was made with this VM, which loads no other. The build generates
// it.
std::string_view llvmBuildId();

// The folder that holds the VM's own library.
std::string vmLibraryFolder();

}  // namespace jkiln::jit
