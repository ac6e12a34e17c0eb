#pragma once

#include "runtime/heap/heap.h"
#include "runtime/threads/thread_list.h"

namespace jkiln::test {

// Makes the parts of a VM that have no heap: the settings, and what loading and linking keep. Later calls
// do nothing.
void makeLowParts();

// The list of threads, and a small heap.
struct HeapParts {
  const HeapOptions options{.maxBytes = 16 * kMiB};
  ThreadList threads;
  Heap heap{options, Heap::reserve(options), threads};
};

}  // namespace jkiln::test
