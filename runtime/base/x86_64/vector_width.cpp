#include "runtime/base/vector_width.h"

namespace jkiln {

int32_t vectorBytes() {
  if (__builtin_cpu_supports("x86-64-v4")) return 64;
  return __builtin_cpu_supports("avx2") ? 32 : 16;
}

bool hasFusedMultiplyAdd() { return __builtin_cpu_supports("fma"); }

}  // namespace jkiln
