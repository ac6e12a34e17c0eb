#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/heap/object.h"

namespace jkiln {

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline Object* objectAt(uintptr_t address) { return reinterpret_cast<Object*>(address); }

// Addresses in the heap.
struct Range {
  uintptr_t start = 0;
  uintptr_t end = 0;

  size_t bytes() const { return end - start; }
  bool holds(uintptr_t address) const { return address - start < bytes(); }
};

}  // namespace jkiln
