#include "jit/llvm/diagnostics.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

namespace jkiln::jit {

bool Diagnostics::handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) {
  if (diagnostic.getSeverity() == llvm::DS_Error) {
    llvm::raw_string_ostream stream(errors);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
  }
  const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoIROptimization>(&diagnostic);
  if (remark == nullptr || !isWanted(remark->getPassName())) return true;
  // A line is an origin: see line_table.h.
  const uint32_t origin = remark->getLocation().getLine();
  const std::string message = remark->getMsg();
  llvm::StringRef text = message;
  if (remark->isPassed()) {
    remarks.push_back({origin, text.starts_with("vectorized") ? "loop-vectorized" : "loop-interleaved", "",
                       text.split('(').second.rtrim(')').str()});
  } else if (text.consume_front("loop not vectorized: ") ||
             remark->getRemarkName() == "VectorizationNotBeneficial") {
    remarks.push_back({origin, "loop-not-vectorized", "", text.str()});
  }
  return true;
}

}  // namespace jkiln::jit
