#pragma once

#include <cstddef>
#include <cstdint>

namespace jkiln {

// A buffer is zeroed as it is handed out, and is then still in the first-level cache when it is filled.
inline constexpr size_t kAllocationBufferBytes = size_t{16} * 1024;

class Thread;

// The slow path of allocation: zeroed memory, or 0 if no collection makes room. The caller writes the header
// before it may next be stopped. Only an array may be given old memory, whose cards `holdsReferences` marks.
uintptr_t allocateMemory(Thread& thread, size_t bytes, bool holdsReferences);

// Runs the actions that options such as -XX:+ExitOnOutOfMemoryError ask for.
void reportOutOfMemory(const char* message);

}  // namespace jkiln
