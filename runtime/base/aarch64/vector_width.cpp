#include "runtime/base/vector_width.h"

namespace jkiln {

// Compiled code does not use SVE.
int32_t vectorBytes() { return 16; }

bool hasFusedMultiplyAdd() { return true; }

}  // namespace jkiln
