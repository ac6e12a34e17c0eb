#include "jit/driver/back_ends.h"

#include "jit/driver/llvm_library.h"

namespace jkiln::jit {

bool hasQuickBackEnd() { return false; }

std::expected<std::unique_ptr<BackEnd>, std::string> createBackEnd(Lane lane,
                                                                   const CompilerOptions& options) {
  if (lane == Lane::Quick) return std::unexpected("there is no quick tier for this processor");
  return loadLlvmBackEnd(vmLibraryFolder(), options);
}

}  // namespace jkiln::jit
