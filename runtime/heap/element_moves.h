#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/unaligned.h"

namespace jkiln {
namespace detail {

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

}  // namespace detail

// Unlike memmove, which may copy byte by byte, every access here starts and ends between elements, so a
// racing thread sees none torn. They have two bytes or more.
[[clang::no_builtin("memmove")]] inline void moveWholeElements(void* target, const void* source,
                                                               size_t bytes) {
  using namespace detail;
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

}  // namespace jkiln
