#pragma once

#include <cstddef>
#include <vector>

#include "classfile/allocator.h"

namespace jkiln::classfile {

// Owns the memory behind an Allocator, for tools and tests that have no class loader's arena.
class ScratchArena {
 public:
  Allocator allocator() { return Allocator::of(*this); }

  // Each block comes from operator new, whose alignment suits every table of this library.
  void* allocate(size_t bytes, size_t /*alignment*/) { return blocks_.emplace_back(bytes).data(); }

 private:
  std::vector<std::vector<std::byte>> blocks_;
};

}  // namespace jkiln::classfile
