#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

// The leaf calls for BigInteger, whose magnitudes are int arrays with the most significant word first.
// leaf_calls.h describes each.
namespace jkiln::jit::leaf {

// BigInteger sends no longer operand to its Montgomery intrinsics.
inline constexpr int32_t kMaxMontgomeryInts = 512;

void multiplyToLen(Object* x, int32_t xLength, Object* y, int32_t yLength, Object* z);
int32_t mulAdd(Object* out, Object* in, int32_t offset, int32_t length, int32_t k);
void montgomeryMultiply(Object* a, Object* b, Object* n, int32_t length, int64_t inverse, Object* product);

}  // namespace jkiln::jit::leaf
