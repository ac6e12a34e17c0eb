#include "runtime/base/float_mode.h"

#include <xmmintrin.h>

namespace jkiln::cpu {

// In MXCSR: every exception is masked, and rounding is to nearest.
const uint64_t kJavaFloatMode = _MM_MASK_MASK;

uint64_t floatMode() { return _mm_getcsr() & ~_MM_EXCEPT_MASK; }
void setFloatMode(uint64_t mode) { _mm_setcsr(mode); }

}  // namespace jkiln::cpu
