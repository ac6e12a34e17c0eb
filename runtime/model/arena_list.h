#pragma once

#include <algorithm>
#include <span>

#include "runtime/base/metadata_arena.h"

namespace jkiln {

// Elements in an arena that never move and can all be visited. Writers must exclude each other.
template <typename T>
class ArenaList {
 public:
  // The element is all zero bytes.
  T& add(MetadataArena& arena) {
    if (newest_ == nullptr || newest_->used == newest_->elements.size()) {
      const size_t size = newest_ == nullptr ? kFirstSize : std::min(2 * newest_->used, kLargestSize);
      newest_ = arena.create<Chunk>(newest_, arena.allocateArray<T>(size), size_t{0});
    }
    return newest_->elements[newest_->used++];
  }

  template <typename Visit>
  void forEach(Visit visit) const {
    for (const Chunk* chunk = newest_; chunk != nullptr; chunk = chunk->previous) {
      std::ranges::for_each(chunk->elements.first(chunk->used), visit);
    }
  }

 private:
  static constexpr size_t kFirstSize = 2;
  static constexpr size_t kLargestSize = 512;

  struct Chunk {
    Chunk* previous;
    std::span<T> elements;
    size_t used;
  };

  Chunk* newest_ = nullptr;
};

}  // namespace jkiln
