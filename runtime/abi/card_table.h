#pragma once

#include <cstdint>

namespace jkiln {

// Each 512 bytes of the heap have a card, a byte at `cardTableBias + (address >> kCardShift)`. A store of a
// reference makes its card dirty before the next safepoint. The bias is below 2 GiB, and is fixed when the
// heap is made. runtime/heap/barrier.h is that barrier in C++, and jit/passes/barriers.cpp in compiled code.
inline constexpr unsigned kCardShift = 9;
inline constexpr uint8_t kCleanCard = 0;
inline constexpr uint8_t kDirtyCard = 1;

}  // namespace jkiln
