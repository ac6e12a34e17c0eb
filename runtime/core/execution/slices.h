#pragma once

#include <algorithm>

#include "runtime/core/execution/polling.h"
#include "runtime/threads/thread.h"

namespace jkiln {

// The most that the VM works through between two polls: about a millisecond's worth.
inline constexpr size_t kSliceBytes = size_t{4} << 20;

enum class Direction : uint8_t { Up, Down };

// Calls `work(offset, count)`, which returns Throws<>, for each slice of so many bytes, and polls between
// them. So it must find its objects anew each time.
template <typename Work>
Throws<> forEachSlice(Thread& thread, size_t bytes, Direction direction, Work work) {
  for (size_t done = 0;;) {
    const size_t count = std::min(bytes - done, kSliceBytes);
    TRY(work(direction == Direction::Up ? done : bytes - done - count, count));
    done += count;
    if (done == bytes) return {};
    if (thread.needsAttention()) TRY(attend(thread));
  }
}

}  // namespace jkiln
