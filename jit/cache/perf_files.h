#pragma once

#include "runtime/base/mutex.h"
#include "runtime/base/options.h"
#include "runtime/code/compiled_method.h"

namespace jkiln::jit {

// Tells Linux's perf of each piece of code, in the files that the options ask for. Any thread may call it.
class PerfFiles {
 public:
  explicit PerfFiles(const CompilerOptions& options);

  // The classes of the code stay loaded meanwhile.
  void add(const CompiledMethod& code);

 private:
  void openDump();
  void addToDump(const CompiledMethod& code);

  int map_ = -1;
  int dump_ = -1;
  Mutex dumpMutex_{LockRank::JitDump};  // perf takes the lines to be those of the next code in the file.
};

}  // namespace jkiln::jit
