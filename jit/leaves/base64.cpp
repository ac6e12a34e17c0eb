#include "jit/leaves/base64.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "jit/leaves/elements.h"
#include "jit/leaves/lanes.h"

namespace jkiln::jit::leaf {

namespace {

// A group is three bytes, or four digits. Each lies in one word of a vector.
constexpr int32_t kGroupBytes = 3;
constexpr int32_t kGroupDigits = 4;
constexpr uint32_t kDigitMask = 0x3f;

// The digits for 62 and 63.
struct LastDigits {
  explicit LastDigits(bool isForUrls) : first(isForUrls ? '-' : '+'), second(isForUrls ? '_' : '/') {}

  uint8_t first;
  uint8_t second;
};

// Between a run of groups and words whose low three bytes each hold one, the first byte highest.
constexpr int byteOfWords(int place) { return place / 4 * kGroupBytes + 2 - std::min(place % 4, 2); }
constexpr int byteOfGroups(int place) { return place / kGroupBytes * 4 + 2 - place % kGroupBytes; }

template <int... kPlace>
[[gnu::always_inline]] inline void encodeGroups(const uint8_t*& from, int32_t& count, uint8_t*& to,
                                                LastDigits last,
                                                std::integer_sequence<int, kPlace...> /*places*/) {
  constexpr int32_t kGroups = sizeof...(kPlace) / kGroupDigits;
  using Bytes = Lanes<uint8_t, sizeof...(kPlace)>;
  using Words = Lanes<uint32_t, kGroups>;
  // Where the source has room, a whole vector is read at once.
  constexpr size_t kReadBytes = kGroups == 1 ? kGroupBytes : sizeof(Bytes);
  for (; count * size_t{kGroupBytes} >= kReadBytes;
       count -= kGroups, from += size_t{kGroups} * kGroupBytes, to += sizeof(Bytes)) {
    Bytes bytes = 0;
    std::memcpy(&bytes, from, kReadBytes);
    const auto words =
        __builtin_bit_cast(Words, __builtin_shufflevector(bytes, bytes, byteOfWords(kPlace)...));
    const auto values =
        __builtin_bit_cast(Bytes, (words >> 18 & kDigitMask) | (words >> 4 & kDigitMask << 8) |
                                      (words << 10 & kDigitMask << 16) | (words << 24 & kDigitMask << 24));
    Bytes digits = values + Bytes('A');
    digits = values >= 26 ? values + Bytes('a' - 26) : digits;
    digits = values >= 52 ? values - Bytes(52 - '0') : digits;
    digits = values == 62 ? Bytes(last.first) : digits;
    digits = values == 63 ? Bytes(last.second) : digits;
    std::memcpy(to, &digits, sizeof digits);
  }
}

// Stops before a vector that holds anything but digits.
template <int... kPlace>
[[gnu::always_inline]] inline void decodeGroups(const uint8_t*& from, int32_t& count, uint8_t*& to,
                                                LastDigits last,
                                                std::integer_sequence<int, kPlace...> /*places*/) {
  constexpr int32_t kGroups = sizeof...(kPlace) / kGroupDigits;
  constexpr size_t kWrittenBytes = size_t{kGroups} * kGroupBytes;
  using Bytes = Lanes<uint8_t, sizeof...(kPlace)>;
  using Words = Lanes<uint32_t, kGroups>;
  for (; count >= kGroups; count -= kGroups, from += sizeof(Bytes), to += kWrittenBytes) {
    Bytes digits;
    std::memcpy(&digits, from, sizeof digits);
    Bytes values = digits - Bytes('A') < 26 ? digits - Bytes('A') : Bytes(0xff);
    values = digits - Bytes('a') < 26 ? digits - Bytes('a' - 26) : values;
    values = digits - Bytes('0') < 10 ? digits + Bytes(52 - '0') : values;
    values = digits == last.first ? Bytes(62) : values;
    values = digits == last.second ? Bytes(63) : values;
    if (__builtin_reduce_or(__builtin_convertvector(values > 63, Lanes<bool, sizeof(Bytes)>))) return;
    const auto words = __builtin_bit_cast(Words, values);
    const Words pairs = (words & 0x00ff'00ff) << 6 | (words >> 8 & 0x00ff'00ff);
    const auto joined = __builtin_bit_cast(Bytes, pairs << 12 | pairs >> 16);
    const Bytes bytes = __builtin_shufflevector(joined, joined, byteOfGroups(kPlace) % sizeof(Bytes)...);
    std::memcpy(to, &bytes, kWrittenBytes);
  }
}

template <int kDigits>
constexpr auto kPlaces = std::make_integer_sequence<int, kDigits>();

}  // namespace

JKILN_WIDE void encodeBase64(Object* source, int32_t index, int32_t end, Object* target, int32_t targetIndex,
                             int32_t isForUrls) {
  const uint8_t* from = elementsAt<uint8_t>(source, index);
  uint8_t* to = elementsAt<uint8_t>(target, targetIndex);
  int32_t count = (end - index) / kGroupBytes;
  const LastDigits last(isForUrls != 0);
  encodeGroups(from, count, to, last, kPlaces<64>);
  encodeGroups(from, count, to, last, kPlaces<16>);
  encodeGroups(from, count, to, last, kPlaces<kGroupDigits>);
}

JKILN_WIDE int32_t decodeBase64(Object* source, int32_t index, int32_t end, Object* target,
                                int32_t targetIndex, int32_t isForUrls) {
  const uint8_t* from = elementsAt<uint8_t>(source, index);
  uint8_t* const start = elementsAt<uint8_t>(target, targetIndex);
  uint8_t* to = start;
  int32_t count = std::min((end - index) / kGroupDigits, (target->length() - targetIndex) / kGroupBytes);
  const LastDigits last(isForUrls != 0);
  decodeGroups(from, count, to, last, kPlaces<64>);
  decodeGroups(from, count, to, last, kPlaces<16>);
  decodeGroups(from, count, to, last, kPlaces<kGroupDigits>);
  return static_cast<int32_t>(to - start);
}

}  // namespace jkiln::jit::leaf
