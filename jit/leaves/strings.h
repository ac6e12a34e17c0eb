#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

// The leaf calls on the arrays of strings. leaf_calls.h describes each.
namespace jkiln::jit::leaf {

int32_t compareBytes(Object* first, Object* second);
int32_t compareChars(Object* first, Object* second);
int32_t compareBytesToChars(Object* first, Object* second);
int32_t hasNegatives(Object* array, int32_t index, int32_t length);
int32_t countPositives(Object* array, int32_t index, int32_t length);
int32_t indexOfByte(Object* array, int32_t index, int32_t end, int32_t value);
int32_t indexOfChar(Object* array, int32_t index, int32_t end, int32_t value);
int32_t indexOfBytes(Object* array, int32_t length, Object* pattern, int32_t patternLength, int32_t index);
int32_t indexOfChars(Object* array, int32_t length, Object* pattern, int32_t patternLength, int32_t index);
int32_t indexOfBytesInChars(Object* array, int32_t length, Object* pattern, int32_t patternLength,
                            int32_t index);
void inflate(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length);
int32_t compress(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length,
                 int32_t limit);

}  // namespace jkiln::jit::leaf
