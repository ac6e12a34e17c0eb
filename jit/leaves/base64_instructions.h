#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace jkiln::jit::leaf {

// A group is three bytes, or four digits.
inline constexpr int32_t kGroupBytes = 3;
inline constexpr int32_t kGroupDigits = 4;
inline constexpr uint8_t kDigitMask = 0x3f;

struct Alphabet {
  static constexpr uint8_t kNoDigit = 0xff;

  constexpr explicit Alphabet(std::string_view lastDigits) {
    constexpr std::string_view kCommon = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    std::ranges::copy(lastDigits, std::ranges::copy(kCommon, digits.begin()).out);
    values.fill(kNoDigit);
    for (size_t value = 0; value < digits.size(); ++value) {
      values[digits[value]] = static_cast<uint8_t>(value);
    }
  }

  std::array<uint8_t, 64> digits{};
  std::array<uint8_t, 256> values{};
};

inline constexpr std::array kAlphabets = {Alphabet("+/"), Alphabet("-_")};
constexpr const Alphabet& alphabetFor(bool isForUrls) { return kAlphabets[isForUrls ? 1 : 0]; }

// Each takes as many of `count` groups as fill whole vectors, if the processor has the instructions, and
// returns how many. Decoding stops before a vector that holds anything but digits.
ptrdiff_t encodeByVectors(const uint8_t* from, ptrdiff_t count, uint8_t* to, bool isForUrls);
ptrdiff_t decodeByVectors(const uint8_t* from, ptrdiff_t count, uint8_t* to, bool isForUrls);

}  // namespace jkiln::jit::leaf
