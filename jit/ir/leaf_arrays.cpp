#include "jit/ir/leaf_arrays.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/loading/class.h"

namespace jkiln::jit::leaf {
namespace {

template <typename T>
T* elementsAt(Object* array, int32_t index) {
  return array->address<T>(kArrayDataOffset) + index;
}

template <typename T>
T loadUnaligned(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <typename T>
void storeUnaligned(void* address, const T& value) {
  std::memcpy(address, &value, sizeof(T));
}

using Vector = uint64_t __attribute__((vector_size(16)));
struct Chunk {
  Vector low;
  Vector high;
};

// Moves between one and two Ts, as two that may overlap.
template <typename T>
void moveEnds(char* to, const char* from, size_t bytes) {
  const T head = loadUnaligned<T>(from);
  const T tail = loadUnaligned<T>(from + bytes - sizeof(T));
  storeUnaligned(to, head);
  storeUnaligned(to + bytes - sizeof(T), tail);
}

// Unlike memmove, which may copy byte by byte, every access here starts and ends between elements.
[[clang::no_builtin("memmove")]] void moveWholeElements(void* target, const void* source, size_t bytes) {
  auto* to = static_cast<char*>(target);
  const auto* from = static_cast<const char*>(source);
  if (bytes <= 2 * sizeof(Chunk)) {
    if (bytes >= sizeof(Chunk)) return moveEnds<Chunk>(to, from, bytes);
    if (bytes >= sizeof(Vector)) return moveEnds<Vector>(to, from, bytes);
    if (bytes >= sizeof(uint64_t)) return moveEnds<uint64_t>(to, from, bytes);
    if (bytes >= sizeof(uint32_t)) return moveEnds<uint32_t>(to, from, bytes);
    if (bytes >= sizeof(uint16_t)) moveEnds<uint16_t>(to, from, bytes);
    return;
  }
  const size_t last = bytes - sizeof(Chunk);
  if (reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from) >= bytes) {
    const auto tail = loadUnaligned<Chunk>(from + last);
    for (size_t offset = 0; offset < last; offset += sizeof(Chunk)) {
      storeUnaligned(to + offset, loadUnaligned<Chunk>(from + offset));
    }
    storeUnaligned(to + last, tail);
  } else {
    const auto head = loadUnaligned<Chunk>(from);
    for (auto offset = static_cast<ptrdiff_t>(last); offset > 0; offset -= sizeof(Chunk)) {
      storeUnaligned(to + offset, loadUnaligned<Chunk>(from + offset));
    }
    storeUnaligned(to, head);
  }
}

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
  const auto* left = reinterpret_cast<const char*>(reinterpret_cast<uintptr_t>(first) + firstOffset);
  const auto* right = reinterpret_cast<const char*>(reinterpret_cast<uintptr_t>(second) + secondOffset);
  constexpr int64_t kWordBytes = sizeof(uint64_t);
  int64_t offset = 0;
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

// By whole words, which is safe since an array is padded to one.
int32_t compareBytes(Object* first, Object* second) {
  const uint8_t* left = elementsAt<uint8_t>(first, 0);
  const uint8_t* right = elementsAt<uint8_t>(second, 0);
  const size_t common = std::min(first->length(), second->length());
  for (size_t offset = 0; offset < common; offset += sizeof(uint64_t)) {
    const uint64_t difference =
        loadUnaligned<uint64_t>(left + offset) ^ loadUnaligned<uint64_t>(right + offset);
    if (difference == 0) continue;
    const size_t index = offset + std::countr_zero(difference) / 8;
    if (index < common) return left[index] - right[index];
  }
  return first->length() - second->length();
}

int32_t hasNegatives(Object* array, int32_t index, int32_t length) {
  const int8_t* bytes = elementsAt<int8_t>(array, index);
  int8_t bits = 0;
  for (int32_t i = 0; i < length; ++i) {
    bits |= bytes[i];
  }
  return bits < 0;
}

int32_t indexOfByte(Object* array, int32_t index, int32_t end, int32_t value) {
  if (index >= end) return -1;
  const char* bytes = elementsAt<char>(array, 0);
  const auto* found = static_cast<const char*>(std::memchr(bytes + index, value, end - index));
  return found == nullptr ? -1 : static_cast<int32_t>(found - bytes);
}

int32_t indexOfChar(Object* array, int32_t index, int32_t end, int32_t value) {
  const uint16_t* chars = elementsAt<uint16_t>(array, 0);
  for (; index < end; ++index) {
    if (chars[index] == value) return index;
  }
  return -1;
}

int32_t indexOfBytes(Object* array, int32_t length, Object* pattern, int32_t patternLength, int32_t index) {
  const char* wanted = elementsAt<char>(pattern, 0);
  const int32_t end = length - patternLength + 1;
  while ((index = indexOfByte(array, index, end, wanted[0])) >= 0) {
    if (std::memcmp(elementsAt<char>(array, index), wanted, patternLength) == 0) return index;
    ++index;
  }
  return -1;
}

void inflate(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  const uint8_t* from = elementsAt<uint8_t>(source, sourceIndex);
  uint16_t* to = elementsAt<uint16_t>(target, targetIndex);
  for (int32_t i = 0; i < length; ++i) {
    to[i] = from[i];
  }
}

int32_t compress(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length,
                 int32_t limit) {
  using Chars = uint16_t __attribute__((ext_vector_type(8)));
  using Bytes = uint8_t __attribute__((ext_vector_type(8)));
  constexpr int32_t kStep = sizeof(Bytes);
  const uint16_t* from = elementsAt<uint16_t>(source, sourceIndex);
  uint8_t* to = elementsAt<uint8_t>(target, targetIndex);
  int32_t done = 0;
  for (; done <= length - kStep; done += kStep) {
    const auto chars = loadUnaligned<Chars>(from + done);
    if (__builtin_reduce_or(chars) > limit) break;
    storeUnaligned(to + done, __builtin_convertvector(chars, Bytes));
  }
  for (; done < length; ++done) {
    const uint16_t value = from[done];
    if (value > limit) break;
    to[done] = value;
  }
  return done;
}

}  // namespace jkiln::jit::leaf
