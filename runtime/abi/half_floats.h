#pragma once

#include <bit>
#include <cstdint>

namespace jkiln {

// Float.floatToFloat16 and float16ToFloat, which every tier does as processors do, in place of their
// bytecode. The two differ only in the bits of a NaN, and HotSpot replaces them too.

inline int32_t toHalf(float value) { return std::bit_cast<int16_t>(static_cast<_Float16>(value)); }

inline float fromHalf(int32_t bits) { return std::bit_cast<_Float16>(static_cast<int16_t>(bits)); }

}  // namespace jkiln
