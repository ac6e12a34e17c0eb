#include "runtime/base/float_mode.h"

#include <arm_acle.h>

namespace jkiln::cpu {

const uint64_t kJavaFloatMode = 0;

uint64_t floatMode() { return __arm_rsr64("fpcr"); }
void setFloatMode(uint64_t mode) { __arm_wsr64("fpcr", mode); }

}  // namespace jkiln::cpu
