#pragma once

#include <cstdint>
#include <vector>

// Integers in as few bytes as they need: LEB128, with the sign of a signed one in its lowest bit.
namespace jkiln::varint {

inline constexpr unsigned kDigitBits = 7;
inline constexpr uint8_t kMoreDigits = 0x80;

inline void append(std::vector<uint8_t>& bytes, uint64_t value) {
  for (; value >= kMoreDigits; value >>= kDigitBits) {
    bytes.push_back(value | kMoreDigits);
  }
  bytes.push_back(value);
}

// `nextByte()` gives each byte in turn.
template <typename NextByte>
[[gnu::always_inline]] inline uint64_t read(NextByte nextByte) {
  uint8_t digit = nextByte();
  uint64_t value = digit & ~kMoreDigits;
#pragma clang loop unroll(disable)
  for (unsigned shift = kDigitBits; digit >= kMoreDigits && shift < 64; shift += kDigitBits) {
    digit = nextByte();
    value |= static_cast<uint64_t>(digit & ~kMoreDigits) << shift;
  }
  return value;
}

constexpr uint64_t foldSign(int64_t value) { return static_cast<uint64_t>(value) << 1 ^ (value >> 63); }
constexpr int64_t unfoldSign(uint64_t folded) { return static_cast<int64_t>(folded >> 1 ^ -(folded & 1)); }

}  // namespace jkiln::varint
