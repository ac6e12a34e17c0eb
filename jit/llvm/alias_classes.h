#pragma once

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/PassManager.h>

#include "jit/ir/ir.h"

// Tells LLVM of the IR's alias classes: of accesses by type-based tags, and of calls by an analysis of our
// own.
namespace jkiln::jit {

// Null for an untyped access.
llvm::MDNode* tagOf(llvm::LLVMContext& context, Alias alias);

void describeEffects(llvm::CallBase& call, const Effects& effects);

class CallAliasAnalysis : public llvm::AnalysisInfoMixin<CallAliasAnalysis> {
 public:
  class Result : public llvm::AAResultBase {
   public:
    explicit Result() = default;

    using AAResultBase::getModRefInfo;
    static llvm::ModRefInfo getModRefInfo(const llvm::CallBase* call, const llvm::MemoryLocation& location,
                                          llvm::AAQueryInfo& query);
    static bool invalidate(llvm::Function& /*function*/, const llvm::PreservedAnalyses& /*preserved*/,
                           llvm::FunctionAnalysisManager::Invalidator& /*invalidator*/) {
      return false;
    }
  };

  static Result run(llvm::Function& /*function*/, llvm::FunctionAnalysisManager& /*analyses*/) {
    return Result();
  }

  static llvm::AnalysisKey Key;  // NOLINT(readability-identifier-naming): LLVM looks for this name.
};

}  // namespace jkiln::jit
