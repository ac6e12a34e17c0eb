#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace jkiln {

class ThreadListLock;

// What one part of the VM has of the process's memory.
struct MemoryCategory {
  std::string_view name;  // As HotSpot's Native Memory Tracking has it.
  size_t reservedBytes = 0;
  size_t committedBytes = 0;
};

// Nothing is tracked: these are read from the parts, and from malloc. The categories are always the same.
std::vector<MemoryCategory> measureNativeMemory(const ThreadListLock& list);
MemoryCategory sumOf(const std::vector<MemoryCategory>& categories);

struct ResidentSet {
  size_t bytes = 0;
  size_t peakBytes = 0;
};
ResidentSet residentSet();

}  // namespace jkiln
