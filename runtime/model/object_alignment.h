#pragma once

#include <cstddef>

#include "runtime/base/options.h"

namespace jkiln {

// Variables of their own, since every access reads them. They are set before any class is loaded.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): see above.
inline unsigned alignmentShift = kLeastAlignmentShift;
// A reference in the heap is an address shifted right by so much: by the alignment, or not at all if the heap
// lies below 4 GiB.
inline unsigned referenceShift = kLeastAlignmentShift;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

inline size_t objectAlignment() { return size_t{1} << alignmentShift; }
inline size_t alignObject(size_t bytes) { return (bytes + objectAlignment() - 1) & -objectAlignment(); }

}  // namespace jkiln
