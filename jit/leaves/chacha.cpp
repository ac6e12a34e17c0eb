#include "jit/leaves/chacha.h"

#include <array>
#include <cstring>

#include "jit/ir/leaf_calls.h"
#include "jit/leaves/elements.h"
#include "jit/leaves/lanes.h"

namespace jkiln::jit::leaf {

namespace {

constexpr int kStateWords = 16;
constexpr int kBlocks = kChaChaBytes / kStateWords / int{sizeof(uint32_t)};
// One word of the state, for each block.
using Words = Lanes<uint32_t, kBlocks>;
using State = std::array<Words, kStateWords>;

template <unsigned kRotation>
[[gnu::always_inline]] inline void mix(Words& sum, const Words& addend, Words& rotated) {
  sum += addend;
  rotated ^= sum;
  rotated = rotated << kRotation | rotated >> (32 - kRotation);
}

[[gnu::always_inline]] inline void quarterRound(Words& a, Words& b, Words& c, Words& d) {
  mix<16>(a, b, d);
  mix<12>(c, d, b);
  mix<8>(a, b, d);
  mix<7>(c, d, b);
}

// With `kSlant` 0 it works on the columns of the state, and with 1 on its diagonals.
template <int kSlant>
[[gnu::always_inline]] inline void fullRound(State& x) {
#pragma clang loop unroll(full)
  for (int column = 0; column < 4; ++column) {
    const auto inRow = [&](int row) { return 4 * row + (column + kSlant * row) % 4; };
    quarterRound(x[inRow(0)], x[inRow(1)], x[inRow(2)], x[inRow(3)]);
  }
}

JKILN_WIDE void makeStream(const uint32_t* start, uint8_t* stream) {
  constexpr int kCounter = 12;
  constexpr int kDoubleRounds = 10;
  const Words serials = {0, 1, 2, 3, 4, 5, 6, 7};
  State x;
  for (int word = 0; word < kStateWords; ++word) {
    x[word] = start[word];
  }
  x[kCounter] += serials;
  for (int round = 0; round < kDoubleRounds; ++round) {
    fullRound<0>(x);
    fullRound<1>(x);
  }
  x[kCounter] += serials;
  for (int block = 0; block < kBlocks; ++block) {
    for (int word = 0; word < kStateWords; ++word, stream += sizeof(uint32_t)) {
      const uint32_t value = x[word][block] + start[word];
      std::memcpy(stream, &value, sizeof value);
    }
  }
}

using Wide = unsigned __int128;

constexpr int kLimbs = 5;
constexpr int kLimbBits = 26;
constexpr int64_t kLimbMask = (int64_t{1} << kLimbBits) - 1;

// A number of a little over 130 bits, which stands for its remainder by 2^130 - 5.
struct Residue {
  Wide low;
  uint64_t top;

  void add(Wide addend) {
    low += addend;
    top += low < addend ? 1 : 0;
  }

  void reduce() {
    const uint64_t excess = top >> 2;
    top &= 3;
    add(Wide{excess} * 5);
  }
};

Residue residueOf(const int64_t* limbs) {
  // A multiple of the modulus that makes each limb positive.
  constexpr int64_t kTimes = 64;
  Residue sum{.low = 0, .top = 0};
  for (int index = 0; index < kLimbs; ++index) {
    const auto limb = static_cast<Wide>(limbs[index] + kTimes * (index == 0 ? kLimbMask - 4 : kLimbMask));
    sum.add(limb << (index * kLimbBits));
    if (index == kLimbs - 1) sum.top += static_cast<uint64_t>(limb >> (128 - index * kLimbBits));
  }
  sum.reduce();
  return sum;
}

}  // namespace

void chaChaBlocks(Object* state, Object* stream) {
  makeStream(elementsAt<uint32_t>(state, 0), elementsAt<uint8_t>(stream, 0));
}

void poly1305Blocks(Object* bytes, int32_t index, int32_t length, Object* accumulator, Object* r) {
  Wide factor = 0;
  for (int limb = 0; limb < kLimbs; ++limb) {
    factor += static_cast<Wide>(*elementsAt<int64_t>(r, limb)) << (limb * kLimbBits);
  }
  const auto r0 = static_cast<uint64_t>(factor);
  const auto r1 = static_cast<uint64_t>(factor >> 64);
  // Clamping has made r1 a multiple of 4, so r1 * 2^128 is this.
  const uint64_t r1Folded = r1 / 4 * 5;

  int64_t* limbs = elementsAt<int64_t>(accumulator, 0);
  Residue h = residueOf(limbs);
  const uint8_t* block = elementsAt<uint8_t>(bytes, index);
  for (size_t left = length / sizeof(Wide); left != 0; --left, block += sizeof(Wide)) {
    Wide message = 0;
    std::memcpy(&message, block, sizeof message);
    h.add(message);
    ++h.top;
    const auto h0 = static_cast<uint64_t>(h.low);
    const auto h1 = static_cast<uint64_t>(h.low >> 64);
    const Wide first = Wide{h0} * r0 + Wide{h1} * r1Folded;
    const Wide second = Wide{h0} * r1 + Wide{h1} * r0 + Wide{h.top * r1Folded} + (first >> 64);
    h = {.low = second << 64 | static_cast<uint64_t>(first),
         .top = h.top * r0 + static_cast<uint64_t>(second >> 64)};
    h.reduce();
  }

  for (int limb = 0; limb < kLimbs; ++limb) {
    limbs[limb] = static_cast<int64_t>(h.low >> (limb * kLimbBits)) & kLimbMask;
  }
  limbs[kLimbs - 1] += static_cast<int64_t>(h.top << (128 - (kLimbs - 1) * kLimbBits));
}

}  // namespace jkiln::jit::leaf
