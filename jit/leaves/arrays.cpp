#include "jit/leaves/arrays.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "jit/leaves/elements.h"
#include "runtime/heap/bulk_access.h"

namespace jkiln::jit::leaf {
namespace {

ElementCopy copyOf(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  return {source, static_cast<uint32_t>(sourceIndex), target, static_cast<uint32_t>(targetIndex),
          static_cast<uint32_t>(length)};
}

}  // namespace

void moveBytes(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  copyPrimitives(copyOf(source, sourceIndex, target, targetIndex, length), 0);
}

void moveShorts(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  copyPrimitives(copyOf(source, sourceIndex, target, targetIndex, length), 1);
}

void moveInts(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  copyPrimitives(copyOf(source, sourceIndex, target, targetIndex, length), 2);
}

void moveLongs(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex, int32_t length) {
  copyPrimitives(copyOf(source, sourceIndex, target, targetIndex, length), 3);
}

void moveReferences(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex,
                    int32_t length) {
  copyReferences(copyOf(source, sourceIndex, target, targetIndex, length));
}

int32_t tryCopyArray(Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex,
                     int32_t length) {
  return areCopyCompatible(source->klass(), target->klass()) && isWithinArray(source, sourceIndex, length) &&
         isWithinArray(target, targetIndex, length) &&
         copyElements(copyOf(source, sourceIndex, target, targetIndex, length));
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
