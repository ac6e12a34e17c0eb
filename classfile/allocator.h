#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>

namespace jkiln::classfile {

// A borrowed view of the caller's arena. Nothing placed in it is ever destroyed or freed one by one.
class Allocator {
 public:
  // Returns zeroed memory, and never null.
  using Function = void* (*)(void* context, size_t bytes, size_t alignment);

  Allocator(void* context, Function function) : context_(context), function_(function) {}

  // Borrows any arena whose `allocate(bytes, alignment)` returns zeroed memory.
  template <typename Arena>
  static Allocator of(Arena& arena) {
    return {&arena, [](void* context, size_t bytes, size_t alignment) -> void* {
              return static_cast<Arena*>(context)->allocate(bytes, alignment);
            }};
  }

  // The elements are all zero bytes: no constructor runs.
  template <typename T>
  std::span<T> allocateArray(size_t count) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (count == 0) return {};
    return {static_cast<T*>(function_(context_, count * sizeof(T), alignof(T))), count};
  }

  template <typename T>
  std::span<T> copyArray(std::span<const T> source) const {
    const std::span<T> copy = allocateArray<T>(source.size());
    if (!source.empty()) std::memcpy(copy.data(), source.data(), source.size_bytes());
    return copy;
  }

  template <typename T>
  T* create() const {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (function_(context_, sizeof(T), alignof(T))) T();
  }

 private:
  void* context_;
  Function function_;
};

}  // namespace jkiln::classfile
