#include "jit/leaves/base64.h"

#include <algorithm>

#include "jit/leaves/base64_instructions.h"
#include "jit/leaves/elements.h"

namespace jkiln::jit::leaf {

// Vectors do most of it, and the rest goes a group at a time.
void encodeBase64(Object* source, int32_t index, int32_t end, Object* target, int32_t targetIndex,
                  int32_t isForUrls) {
  const uint8_t* from = elementsAt<uint8_t>(source, index);
  uint8_t* to = elementsAt<uint8_t>(target, targetIndex);
  const Alphabet& alphabet = alphabetFor(isForUrls != 0);
  const ptrdiff_t count = (end - index) / kGroupBytes;
  for (ptrdiff_t group = encodeByVectors(from, count, to, isForUrls != 0); group < count; ++group) {
    const uint8_t* bytes = from + group * kGroupBytes;
    const uint32_t bits = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
    for (int place = 0; place < kGroupDigits; ++place) {
      to[group * kGroupDigits + place] = alphabet.digits[bits >> (18 - 6 * place) & kDigitMask];
    }
  }
}

int32_t decodeBase64(Object* source, int32_t index, int32_t end, Object* target, int32_t targetIndex,
                     int32_t isForUrls) {
  const uint8_t* from = elementsAt<uint8_t>(source, index);
  uint8_t* to = elementsAt<uint8_t>(target, targetIndex);
  const Alphabet& alphabet = alphabetFor(isForUrls != 0);
  const ptrdiff_t count =
      std::min((end - index) / kGroupDigits, (target->length() - targetIndex) / kGroupBytes);
  ptrdiff_t group = decodeByVectors(from, count, to, isForUrls != 0);
  for (; group < count; ++group) {
    uint32_t bits = 0;
    uint32_t all = 0;
    for (int place = 0; place < kGroupDigits; ++place) {
      const uint32_t value = alphabet.values[from[group * kGroupDigits + place]];
      bits = bits << 6 | value;
      all |= value;
    }
    if (all > kDigitMask) break;
    for (int place = 0; place < kGroupBytes; ++place) {
      to[group * kGroupBytes + place] = static_cast<uint8_t>(bits >> (16 - 8 * place));
    }
  }
  return static_cast<int32_t>(group * kGroupBytes);
}

}  // namespace jkiln::jit::leaf
