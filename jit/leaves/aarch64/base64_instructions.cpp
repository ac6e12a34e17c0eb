#include "jit/leaves/base64_instructions.h"

#include <arm_neon.h>

// NEON takes groups apart as it loads them, and looks up 64 bytes at once.
namespace jkiln::jit::leaf {
namespace {

constexpr ptrdiff_t kGroups = 16;

}  // namespace

ptrdiff_t encodeByVectors(const uint8_t* from, ptrdiff_t count, uint8_t* to, bool isForUrls) {
  const uint8x16x4_t table = vld1q_u8_x4(alphabetFor(isForUrls).digits.data());
  const auto digitsOf = [&](uint8x16_t values) { return vqtbl4q_u8(table, values & kDigitMask); };
  ptrdiff_t done = 0;
  for (; count - done >= kGroups; done += kGroups) {
    const uint8x16x3_t bytes = vld3q_u8(from + done * kGroupBytes);
    const auto& [first, second, third] = bytes.val;
    const uint8x16x4_t digits = {{digitsOf(first >> 2), digitsOf(first << 4 | second >> 4),
                                  digitsOf(second << 2 | third >> 6), digitsOf(third)}};
    vst4q_u8(to + done * kGroupDigits, digits);
  }
  return done;
}

ptrdiff_t decodeByVectors(const uint8_t* from, ptrdiff_t count, uint8_t* to, bool isForUrls) {
  const uint8_t* table = alphabetFor(isForUrls).values.data();
  const uint8x16x4_t lower = vld1q_u8_x4(table);
  const uint8x16x4_t upper = vld1q_u8_x4(table + 64);
  ptrdiff_t done = 0;
  for (; count - done >= kGroups; done += kGroups) {
    uint8x16x4_t groups = vld4q_u8(from + done * kGroupDigits);
    for (uint8x16_t& each : groups.val) {
      each = vqtbx4q_u8(vqtbx4q_u8(vdupq_n_u8(Alphabet::kNoDigit), lower, each), upper, each - 64);
    }
    const auto& [first, second, third, fourth] = groups.val;
    if (vmaxvq_u8(first | second | third | fourth) > kDigitMask) break;
    const uint8x16x3_t bytes = {{first << 2 | second >> 4, second << 4 | third >> 2, third << 6 | fourth}};
    vst3q_u8(to + done * kGroupBytes, bytes);
  }
  return done;
}

}  // namespace jkiln::jit::leaf
