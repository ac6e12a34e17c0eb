#include "jit/driver/back_ends.h"

#include "jit/driver/llvm_library.h"
#include "jit/quick/quick_back_end.h"

namespace jkiln::jit {

bool hasQuickBackEnd() { return createQuickBackEnd().has_value(); }

std::expected<std::unique_ptr<BackEnd>, std::string> createBackEnd(Lane lane,
                                                                   const CompilerOptions& options) {
  if (lane == Lane::Quick) return createQuickBackEnd();
  return loadLlvmBackEnd(vmLibraryFolder(), options);
}

}  // namespace jkiln::jit
