#pragma once

#include <cstdint>

namespace jkiln {

// Of the processor's widest vectors that hold every type of lane.
int32_t vectorBytes();
// Whether Math.fma is one instruction, for a scalar or a vector.
bool hasFusedMultiplyAdd();

}  // namespace jkiln
