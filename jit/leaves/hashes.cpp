#include "jit/leaves/hashes.h"

#include <array>
#include <cstring>

#include "jit/leaves/elements.h"
#include "jit/leaves/lanes.h"

namespace jkiln::jit::leaf {

namespace {

constexpr uint32_t kBase = 31;
constexpr int32_t kLongBlock = 64;

// From the highest power down to 1.
constexpr auto kPowers = [] {
  std::array<uint32_t, kLongBlock + 1> powers{};
  uint32_t power = 1;
  for (size_t index = powers.size(); index-- > 0; power *= kBase) {
    powers.at(index) = power;
  }
  return powers;
}();

// Takes all whole blocks. Each lane hashes the elements at its place in them, so none waits for another.
template <int32_t kBlock, typename Element>
[[gnu::always_inline]] inline void hashBlocks(const Element*& element, int32_t& length, uint32_t& hash) {
  using Words = Lanes<uint32_t, kBlock>;
  if (length < kBlock) return;
  constexpr uint32_t kStep = kPowers[kLongBlock - kBlock];
  Words sums = 0;
  for (; length >= kBlock; length -= kBlock, element += kBlock) {
    Lanes<Element, kBlock> block;
    std::memcpy(&block, element, sizeof block);
    sums = sums * kStep + __builtin_convertvector(block, Words);
    hash *= kStep;
  }
  Words weights;
  std::memcpy(&weights, &kPowers[kLongBlock + 1 - kBlock], sizeof weights);
  hash += __builtin_reduce_add(sums * weights);
}

template <typename Element>
[[gnu::always_inline]] inline int32_t hashElements(Object* array, int32_t index, int32_t length,
                                                   int32_t initial) {
  const Element* element = elementsAt<Element>(array, index);
  auto hash = static_cast<uint32_t>(initial);
  hashBlocks<kLongBlock>(element, length, hash);
  hashBlocks<8>(element, length, hash);
#pragma clang loop vectorize(disable) unroll(disable)
  for (; length > 0; --length) {
    hash = kBase * hash + static_cast<uint32_t>(int32_t{*element++});
  }
  return static_cast<int32_t>(hash);
}

}  // namespace

JKILN_WIDE int32_t hashUnsignedBytes(Object* array, int32_t index, int32_t length, int32_t initial) {
  return hashElements<uint8_t>(array, index, length, initial);
}

JKILN_WIDE int32_t hashBytes(Object* array, int32_t index, int32_t length, int32_t initial) {
  return hashElements<int8_t>(array, index, length, initial);
}

JKILN_WIDE int32_t hashChars(Object* array, int32_t index, int32_t length, int32_t initial) {
  return hashElements<uint16_t>(array, index, length, initial);
}

JKILN_WIDE int32_t hashShorts(Object* array, int32_t index, int32_t length, int32_t initial) {
  return hashElements<int16_t>(array, index, length, initial);
}

JKILN_WIDE int32_t hashInts(Object* array, int32_t index, int32_t length, int32_t initial) {
  return hashElements<int32_t>(array, index, length, initial);
}

}  // namespace jkiln::jit::leaf
