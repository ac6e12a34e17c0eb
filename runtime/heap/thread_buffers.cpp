#include "runtime/heap/thread_buffers.h"

#include <algorithm>

#include "runtime/base/alignment.h"
#include "runtime/base/options.h"
#include "runtime/threads/thread_control.h"

namespace jkiln {
namespace {

// Most threads of a large pool allocate little between two collections.
constexpr size_t kFirstBufferBytes = 2 * kKiB;
constexpr size_t kLongestStretchBytes = 512 * kKiB;
// A stretch is at most this part of what the thread has used since the last collection, which bounds the
// part of eden that is never used.
constexpr size_t kStretchDivisor = 8;

// Begins a new stretch, with room for `bytes` and a buffer.
bool claimStretch(Thread& thread, Space& eden, size_t bytes, size_t bufferBytes) {
  ThreadControl& control = *thread.control;
  const size_t earned = (control.takenBytes - control.takenBytesAtDrop) / kStretchDivisor;
  const size_t longBytes = std::min(alignObject(earned), kLongestStretchBytes);
  // The rest of the present stretch is given up only if it is small beside the next.
  const size_t restBytes = control.stretchEnd - thread.allocationTop;
  if (restBytes > std::max(longBytes, bufferBytes) / kStretchDivisor) return false;
  for (const size_t moreBytes : {std::max(longBytes, bufferBytes), bufferBytes}) {
    const uintptr_t start = eden.allocate(bytes + moreBytes);
    if (start == 0) continue;
    zeroRestOfStretch(thread, eden);
    control.takenBytes = allocatedBytes(thread);
    thread.allocationTop = thread.allocationEnd = start;
    control.stretchEnd = start + bytes + moreBytes;
    return true;
  }
  return false;
}

// All of the range but the first `filledBytes` of the elements of the array at `object`.
void zeroAround(const Space& eden, Range range, uintptr_t object, size_t filledBytes) {
  if (filledBytes != 0) {
    const uintptr_t elements = object + kArrayDataOffset;
    if (range.start < elements) eden.zero(range.start, elements - range.start);
    range.start = std::max(range.start, elements + filledBytes);
  }
  eden.zero(range.start, range.end - range.start);
}

}  // namespace

size_t bufferBytesFor(const Thread& thread) {
  return thread.allocationEnd == 0 ? kFirstBufferBytes : kAllocationBufferBytes;
}

uintptr_t allocateBeyondBuffer(Thread& thread, Space& eden, size_t bytes, size_t bufferBytes,
                               size_t filledBytes) {
  ThreadControl& control = *thread.control;
  if (thread.allocationTop + bytes > control.stretchEnd && !claimStretch(thread, eden, bytes, bufferBytes)) {
    const uintptr_t start = eden.allocate(bytes);
    if (start != 0) zeroAround(eden, {start, start + bytes}, start, filledBytes);
    return start;
  }

  const uintptr_t start = thread.allocationTop;
  const uintptr_t end = std::clamp(start + bytes + bufferBytes, thread.allocationEnd, control.stretchEnd);
  zeroAround(eden, {thread.allocationEnd, end}, start, filledBytes);
  // The caller counts the object itself.
  control.takenBytes += end - thread.allocationEnd - bytes;
  thread.allocationTop = start + bytes;
  thread.allocationEnd = end;
  return start;
}

void zeroRestOfStretch(const Thread& thread, const Space& eden) {
  eden.zero(thread.allocationEnd, thread.control->stretchEnd - thread.allocationEnd);
}

void dropBuffer(Thread& thread) {
  ThreadControl& control = *thread.control;
  control.takenBytes = control.takenBytesAtDrop = allocatedBytes(thread);
  thread.allocationTop = thread.allocationEnd = control.stretchEnd = 0;
}

void returnBuffer(Thread& thread, Space& eden) {
  if (thread.allocationEnd != 0 && !eden.tryGiveBack(thread.allocationTop, thread.control->stretchEnd))
    zeroRestOfStretch(thread, eden);
  dropBuffer(thread);
}

uint64_t allocatedBytes(const Thread& thread) {
  return thread.control->takenBytes - (thread.allocationEnd - thread.allocationTop);
}

}  // namespace jkiln
