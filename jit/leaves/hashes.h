#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

namespace jkiln::jit::leaf {

// `hash = 31 * hash + element` for each element.

int32_t hashUnsignedBytes(Object* array, int32_t index, int32_t length, int32_t initial);
int32_t hashBytes(Object* array, int32_t index, int32_t length, int32_t initial);
int32_t hashChars(Object* array, int32_t index, int32_t length, int32_t initial);
int32_t hashShorts(Object* array, int32_t index, int32_t length, int32_t initial);
int32_t hashInts(Object* array, int32_t index, int32_t length, int32_t initial);

}  // namespace jkiln::jit::leaf
