// LLVM cannot be interrupted, but whatever runs long in it allocates. The linker sends its calls of malloc,
// and those of this library's operator new, here.

#include <cstddef>

#include "runtime/base/containment.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" void* __real_malloc(size_t bytes);

extern "C" void* __wrap_malloc(size_t bytes) {
  constexpr unsigned kCallsBetweenChecks = 1024;
  thread_local unsigned calls = 0;
  if (++calls % kCallsBetweenChecks == 0) [[unlikely]] {
    if (jkiln::Containment* containment = jkiln::Containment::current()) containment->checkLimits();
  }
  return __real_malloc(bytes);
}
// NOLINTEND(readability-identifier-naming)
