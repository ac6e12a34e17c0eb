#pragma once

#include <cstddef>
#include <cstdint>

namespace jkiln {

constexpr uintptr_t alignUp(uintptr_t value, size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

}  // namespace jkiln
