#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

// The leaf calls on arrays and raw memory. leaf_calls.h describes each.
namespace jkiln::jit::leaf {

void moveBytes(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length);
void moveShorts(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length);
void moveInts(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length);
void moveLongs(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length);
void moveReferences(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length);
int32_t tryCopyArray(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex,
                     int32_t length);

int64_t mismatch(Object* first, int64_t firstOffset, Object* second, int64_t secondOffset, int64_t bytes);
void copyMemory(Object* source, int64_t sourceOffset, Object* target, int64_t targetOffset, int64_t bytes);
void setMemory(Object* base, int64_t offset, int64_t bytes, int32_t value);

}  // namespace jkiln::jit::leaf
