#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/heap/spaces.h"
#include "runtime/threads/thread.h"

// A thread bumps a pointer through a zeroed buffer. That is the start of a longer stretch of eden that is its
// own, and that it zeroes a buffer at a time. So what compiled code prefetches beyond the buffer is seldom
// memory that another processor is writing.
namespace jkiln {

// The fast path of every tier: bump the thread's buffer, which is already zeroed. Null if it has no room.
inline Object* tryAllocate(Thread& thread, Class* klass, size_t bytes) {
  const uintptr_t start = thread.allocationTop;
  if (start + bytes > thread.allocationEnd) [[unlikely]]
    return nullptr;
  thread.allocationTop = start + bytes;
  auto* object = reinterpret_cast<Object*>(start);
  object->setClass(klass);
  return object;
}

// The usual size of the thread's next buffer.
size_t bufferBytesFor(const Thread& thread);
// Zeroed memory, if possible with a buffer of `bufferBytes` after it. 0 if eden has no room. See
// Heap::allocate for `filledBytes`.
uintptr_t allocateBeyondBuffer(Thread& thread, Space& eden, size_t bytes, size_t bufferBytes,
                               size_t filledBytes = 0);

// Eden can be walked only if all that holds no object is zero. A stretch that is given up is left so.
void zeroRestOfStretch(const Thread& thread, const Space& eden);

// Before a collection: the thread starts afresh at its next allocation.
void dropBuffer(Thread& thread);
// The same at any other time. Eden gets back what it can.
void returnBuffer(Thread& thread, Space& eden);

// The size of the objects that a thread has made: the calling one, or one that is held.
uint64_t allocatedBytes(const Thread& thread);

}  // namespace jkiln
