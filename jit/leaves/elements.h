#pragma once

#include <cstdint>

#include "runtime/heap/object.h"

// How the leaf calls reach their operands.
namespace jkiln::jit::leaf {

template <typename T>
T* elementsAt(Object* array, int32_t index) {
  return array->address<T>(kArrayDataOffset) + index;
}

// As in Unsafe: with a null base the offset is an address.
inline uint8_t* addressIn(Object* base, int64_t offset) {
  return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(base) + offset);
}

}  // namespace jkiln::jit::leaf
