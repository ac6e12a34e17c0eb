#pragma once

#include <cstddef>
#include <string>

namespace jkiln {

// What this process may use of the machine.
struct Machine {
  size_t memoryBytes = 0;
  unsigned processorCount = 1;

  // The physical memory, and the processors in the affinity mask.
  static Machine host();

  // Lowered to the limits of the process's control group (version 1 or 2) and of those that enclose it.
  // Tests pass a `root` that holds their own proc and sys folders.
  Machine withinContainer(const std::string& root = "") const;
};

}  // namespace jkiln
