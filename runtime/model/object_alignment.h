#pragma once

#include <cstddef>

#include "runtime/base/options.h"

namespace jkiln {

// A reference in the heap is an address shifted right by so much, and objects are aligned to match. A
// variable of its own, since every access reads it. It is set before any class is loaded.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): see above.
inline unsigned referenceShift = kLeastReferenceShift;

inline size_t objectAlignment() { return size_t{1} << referenceShift; }
inline size_t alignObject(size_t bytes) { return (bytes + objectAlignment() - 1) & -objectAlignment(); }

}  // namespace jkiln
