#include "jit/leaves/sorting.h"

namespace jkiln::jit::leaf {

VectorSorts vectorSortsOfHost() {
  // Zen 4 has AVX-512, but is very slow to store compressed vectors.
  if (__builtin_cpu_supports("x86-64-v4") && !__builtin_cpu_is("znver4")) return {"avx512_", true};
  return {__builtin_cpu_supports("x86-64-v3") ? "avx2_" : ""};
}

}  // namespace jkiln::jit::leaf
