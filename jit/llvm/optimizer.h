#pragma once

#include <memory>

#include "jit/llvm/references.h"

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace jkiln::jit {

// LLVM's passes over its own IR. Setting them up costs as much as a small method, so it serves many.
class Optimizer {
 public:
  explicit Optimizer(llvm::TargetMachine& machine);
  ~Optimizer();

  void optimize(llvm::Function& function, bool unrolls);
  // Makes safepoints explicit, and with them all that had to be hidden until then.
  std::vector<ReferenceWrite> rewriteStatepoints(llvm::Function& function, unsigned referenceShift);

 private:
  struct Managers;
  std::unique_ptr<Managers> managers_;
};

}  // namespace jkiln::jit
