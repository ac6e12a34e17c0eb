#pragma once

#include <cstddef>
#include <cstring>

#include "runtime/heap/element_moves.h"
#include "runtime/heap/object.h"
#include "runtime/model/class.h"

// Copying within the heap, for every tier. Nothing here reaches a safepoint.

namespace jkiln {

// Elements of two arrays, or of one. The ranges are within bounds, and may overlap.
struct ElementCopy {
  Object* source;
  size_t sourceIndex;
  Object* target;
  size_t targetIndex;
  size_t count;
};

// For elements of `1 << shift` bytes that are not references. None is torn.
inline void copyPrimitives(const ElementCopy& copy, unsigned shift) {
  char* to = copy.target->address<char>(kArrayDataOffset + (copy.targetIndex << shift));
  const char* from = copy.source->address<char>(kArrayDataOffset + (copy.sourceIndex << shift));
  if (shift == 0) {
    std::memmove(to, from, copy.count);
  } else {
    moveWholeElements(to, from, copy.count << shift);
  }
}

// It checks no types.
inline void copyReferences(const ElementCopy& copy) {
  copyPrimitives(copy, std::countr_zero(sizeof(Narrow)));
  writeBarrier(copy.target->address<Narrow>(kArrayDataOffset) + copy.targetIndex,
               copy.count * sizeof(Narrow));
}

// The two tests that System.arraycopy makes before it copies.
inline bool areCopyCompatible(const Class* from, const Class* to) {
  return from->shape == Shape::ReferenceArray ? to->shape == Shape::ReferenceArray
                                              : from == to && from->isArray();
}
inline bool isWithinArray(Object* array, int32_t index, int32_t length) {
  return (index | length) >= 0 && index <= array->length() - length;
}

// Between compatible arrays. False if it stopped at an element that the target cannot hold.
[[nodiscard]] bool copyElements(const ElementCopy& copy);

// The fields or elements of an object, into a new one of the same class and length.
void copyContents(Object* source, Object* target);

// Compiled code stores into a new object with no barrier. This allows for that in one that has since lived
// through a collection.
void keepAsNew(Ref object);

}  // namespace jkiln
