#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/options.h"

namespace jkiln::jit {

// All that shapes code and is no fact about classes. Code runs only where this is the same.
struct MachineDescription {
  static MachineDescription ofThisProcess(const Options& options);

  uint64_t key() const;

  std::string vmBuild;  // It covers the LLVM back end, whose own is part of the VM.
  std::string jdkRelease;
  std::string processor;
  std::string options;
};

// The instructions that it has. Each kind of CPU has its own.
std::string describeProcessor();

}  // namespace jkiln::jit
