#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

namespace jkiln::jit::leaf {

// RFC 8439. Fills kChaChaBytes of `stream` from the block whose counter is in the int[] `state`, and from
// those that follow.
void chaChaBlocks(Object* state, Object* stream);
// Takes whole blocks into the accumulator. That and the key's `r` are the library's five signed limbs of 26
// bits.
void poly1305Blocks(Object* bytes, int32_t index, int32_t length, Object* accumulator, Object* r);

}  // namespace jkiln::jit::leaf
