#pragma once

// Vectors for the leaf calls.

// A function with this is compiled for each width of vectors that its CPU may have, and the dynamic linker
// picks one. What it calls must be inlined.
#ifdef __x86_64__
#define JKILN_WIDE [[gnu::target_clones("avx512bw", "avx2", "default")]]
#else
#define JKILN_WIDE
#endif

namespace jkiln::jit::leaf {

template <typename T, int kCount>
using Lanes = T __attribute__((ext_vector_type(kCount)));

}  // namespace jkiln::jit::leaf
