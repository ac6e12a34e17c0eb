#pragma once

#include <cstdint>

namespace jkiln {

// The `length` of a VirtualObject that stands for the result of Integer.valueOf or one of its kin. It has one
// field, and is rebuilt as the library's own box if that caches the value. The cache's class is initialized.
inline constexpr int32_t kMayBeCachedBox = -1;

}  // namespace jkiln
