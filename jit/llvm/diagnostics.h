#pragma once

#include <string>
#include <vector>

#include <llvm/IR/DiagnosticHandler.h>

#include "jit/ir/remark.h"

namespace jkiln::jit {

// Keeps what LLVM has to say of one compilation. By default an error would end the process, and a warning be
// printed.
struct Diagnostics final : llvm::DiagnosticHandler {
  explicit Diagnostics(bool wantsRemarks) : takesRemarks(wantsRemarks) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override;
  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override { return isWanted(pass); }
  bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override { return isWanted(pass); }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override { return isWanted(pass); }
  bool isAnyRemarkEnabled() const override { return takesRemarks; }
  bool isWanted(llvm::StringRef pass) const { return takesRemarks && pass == "loop-vectorize"; }

  const bool takesRemarks;
  std::string errors;
  std::vector<Remark> remarks;
};

}  // namespace jkiln::jit
