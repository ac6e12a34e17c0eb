#pragma once

#include <cstdint>

namespace jkiln {

// The interpreter runs a method from an array of cells, one for each byte of its code, so an instruction owns
// as many cells as it has bytes and the bytecode itself is never rewritten. An instruction's first cell is
// zero until it has run. The cells named here are the profile; the others are the interpreter's own.
using Cell = uint32_t;

namespace cell {
inline constexpr uint32_t kTaken = 1;  // Conditional branches.
inline constexpr uint32_t kNotTaken = 2;
inline constexpr uint32_t kCallCount = 2;  // invokestatic, invokespecial and invokedynamic.
inline constexpr uint32_t kTypes = 2;  // The address of a TypeProfile: other invokes, checkcast, instanceof.
inline constexpr uint32_t kDefaultCount = 1;  // Switches. The count of each row of the table follows.
}  // namespace cell

}  // namespace jkiln
