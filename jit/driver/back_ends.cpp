#include "jit/driver/back_ends.h"

#include "jit/driver/contained_back_end.h"
#include "jit/driver/llvm_library.h"
#include "jit/quick/quick_back_end.h"

namespace jkiln::jit {

std::expected<std::unique_ptr<BackEnd>, std::string> createBackEnd(Lane lane,
                                                                   const CompilerOptions& options) {
  if (lane == Lane::Llvm) return loadLlvmBackEnd(vmLibraryFolder(), options);
  if (kChecked || options.verifiesIr) return createQuickBackEnd();
  const auto create = [](Containment& /*containment*/) { return createQuickBackEnd().release(); };
  return std::make_unique<ContainedBackEnd>(create, WorkLimits{});
}

}  // namespace jkiln::jit
