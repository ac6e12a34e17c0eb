#include "jit/leaves/arrays.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "jit/leaves/elements.h"
#include "runtime/heap/element_moves.h"
#include "runtime/loading/class.h"

namespace jkiln::jit::leaf {
namespace {

template <typename T>
void moveElements(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  moveWholeElements(elementsAt<T>(target, targetIndex), elementsAt<T>(source, sourceIndex),
                    length * sizeof(T));
}

void markCards(const void* start, size_t bytes) {
  if (bytes == 0) return;
  const uintptr_t first = reinterpret_cast<uintptr_t>(start) >> kCardShift;
  const uintptr_t last = (reinterpret_cast<uintptr_t>(start) + bytes - 1) >> kCardShift;
  for (uintptr_t card = first; card <= last; ++card) {
    markCard(reinterpret_cast<const void*>(card << kCardShift));
  }
}

bool isWithin(Object* array, int32_t index, int32_t length) {
  return index >= 0 && index <= array->length() - length;
}

// The arrays are of different classes, so they do not overlap.
bool copyCheckingStores(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex,
                        int32_t length) {
  const Class* component = target->klass()->component;
  for (int32_t i = 0; i < length; ++i) {
    const Ref element = source->element(sourceIndex + i);
    if (element && !element->klass()->isSubtypeOf(component)) return false;
    target->setElement(targetIndex + i, element);
  }
  return true;
}

}  // namespace

void moveBytes(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  std::memmove(elementsAt<char>(target, targetIndex), elementsAt<char>(source, sourceIndex), length);
}

void moveShorts(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  moveElements<uint16_t>(source, sourceIndex, target, targetIndex, length);
}

void moveInts(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  moveElements<uint32_t>(source, sourceIndex, target, targetIndex, length);
}

void moveLongs(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  moveElements<uint64_t>(source, sourceIndex, target, targetIndex, length);
}

void moveReferences(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex,
                    int32_t length) {
  moveElements<Narrow>(source, sourceIndex, target, targetIndex, length);
  markCards(elementsAt<Narrow>(target, targetIndex), length * sizeof(Narrow));
}

int32_t tryCopyArray(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex,
                     int32_t length) {
  const Class* from = source->klass();
  const Class* to = target->klass();
  if (!from->isArray() || from->shape != to->shape || length < 0) return false;
  if (!isWithin(source, sourceIndex, length) || !isWithin(target, targetIndex, length)) return false;
  if (from->shape == Shape::ReferenceArray) {
    if (!from->isSubtypeOf(to)) return copyCheckingStores(source, sourceIndex, target, targetIndex, length);
    moveReferences(source, sourceIndex, target, targetIndex, length);
    return true;
  }
  if (from != to) return false;
  const unsigned shift = from->elementShift;
  if (shift == 0) {
    moveBytes(source, sourceIndex, target, targetIndex, length);
  } else {
    moveWholeElements(elementsAt<char>(target, 0) + (int64_t{targetIndex} << shift),
                      elementsAt<char>(source, 0) + (int64_t{sourceIndex} << shift),
                      int64_t{length} << shift);
  }
  return true;
}

void copyContents(Object* source, Object* target) {
  const Class* klass = source->klass();
  const size_t start = klass->isArray() ? kArrayDataOffset : kHeaderBytes;
  const size_t end = klass->isArray() ? klass->arrayBytes(source->length()) : klass->instanceBytes;
  moveWholeElements(target->address<char>(start), source->address<char>(start), end - start);
  if (klass->shape != Shape::PrimitiveArray) markCards(target->address<char>(start), end - start);
}

int64_t mismatch(Object* first, int64_t firstOffset, Object* second, int64_t secondOffset, int64_t bytes) {
  static_assert(std::endian::native == std::endian::little);
  const uint8_t* left = addressIn(first, firstOffset);
  const uint8_t* right = addressIn(second, secondOffset);
  constexpr int64_t kWordBytes = sizeof(uint64_t);
  int64_t offset = 0;
  // The C library has the widest vectors, but does not say where a difference lies.
  constexpr int64_t kStrideBytes = 256;
  while (offset + kStrideBytes <= bytes && std::memcmp(left + offset, right + offset, kStrideBytes) == 0) {
    offset += kStrideBytes;
  }
  for (; offset + kWordBytes <= bytes; offset += kWordBytes) {
    const uint64_t difference =
        loadUnaligned<uint64_t>(left + offset) ^ loadUnaligned<uint64_t>(right + offset);
    if (difference != 0) return offset + std::countr_zero(difference) / 8;
  }
  for (; offset < bytes; ++offset) {
    if (left[offset] != right[offset]) return offset;
  }
  return -1;
}

void copyMemory(Object* source, int64_t sourceOffset, Object* target, int64_t targetOffset, int64_t bytes) {
  std::memmove(addressIn(target, targetOffset), addressIn(source, sourceOffset), bytes);
}

void setMemory(Object* base, int64_t offset, int64_t bytes, int32_t value) {
  std::memset(addressIn(base, offset), value, bytes);
}

}  // namespace jkiln::jit::leaf
