#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace jkiln {

struct ThreadOptions;

// What this process may use of the machine.
struct Machine {
  size_t memoryBytes = 0;
  unsigned processorCount = 1;
  size_t addressSpaceBytes = SIZE_MAX;  // ulimit -v
  size_t dataBytes = SIZE_MAX;          // ulimit -d

  // The physical memory, the processors in the affinity mask, and the process's own limits.
  static Machine host();

  // Lowered to the limits of the process's control group (version 1 or 2) and of those that enclose it.
  // Tests pass a `root` that holds their own proc and sys folders.
  Machine withinContainer(const std::string& root = "") const;
};

// The processors that the process may use now: its affinity and its quota can change while it runs.
unsigned currentProcessorCount(const ThreadOptions& options);

}  // namespace jkiln
