#pragma once

#include <cstdint>

#include "jit/leaves/elements.h"

namespace jkiln::jit::leaf {

// `hash = 31 * hash + element` for each element. Within a block the products do not wait for each other.
template <typename Element>
int32_t hashElements(Object* array, int32_t index, int32_t length, int32_t initial) {
  constexpr uint32_t kBase = 31;
  constexpr int32_t kBlockLength = 8;
  const Element* element = elementsAt<Element>(array, index);
  auto hash = static_cast<uint32_t>(initial);
  for (; length >= kBlockLength; length -= kBlockLength, element += kBlockLength) {
    uint32_t sum = 0;
    uint32_t power = 1;
#pragma clang loop unroll(full)
    for (int32_t place = kBlockLength - 1; place >= 0; --place, power *= kBase) {
      sum += power * static_cast<uint32_t>(int32_t{element[place]});
    }
    hash = power * hash + sum;
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; length > 0; --length) {
    hash = kBase * hash + static_cast<uint32_t>(int32_t{*element++});
  }
  return static_cast<int32_t>(hash);
}

}  // namespace jkiln::jit::leaf
