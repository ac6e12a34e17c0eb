#include "runtime/services/management/compilation_figures.h"

#include <algorithm>

#include "runtime/model/class.h"

namespace jkiln {

CompilationTally::CompilationTally(Witnesses& witnesses) {
  witnesses.all.push_back(this);
  follow(Topic::Compilations);
}

CompilationFigures CompilationTally::figures() {
  const MutexLock lock(mutex_);
  return figures_;
}

void CompilationTally::compiled(Thread& /*thread*/, const CompilationReport& report) {
  const MutexLock lock(mutex_);
  const bool hasFailed = !report.failure.empty();
  std::string& name = hasFailed ? figures_.lastFailedMethod : figures_.lastMethod;
  name.assign(report.method.holder->name).append(" ").append(report.method.name());
  figures_.longestNanos = std::max(figures_.longestNanos, report.endNanos - report.startNanos);
  if (hasFailed) {
    ++figures_.failedCount;
    return;
  }
  ++figures_.count;
  figures_.codeBytes += report.codeBytes;
  figures_.wasLastOsr = report.isOsr;
  figures_.lastBytecodeBytes = report.method.codeBytes + report.inlinedBytes;
  (report.isOsr ? figures_.osrBytecodeBytes : figures_.bytecodeBytes) += figures_.lastBytecodeBytes;
  if (report.isOsr) ++figures_.osrCount;
}

}  // namespace jkiln
