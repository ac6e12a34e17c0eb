#include "jit/leaves/base64_instructions.h"

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstring>
#include <span>

// AVX2 looks up sixteen bytes at once, in each half of a vector. A half holds four groups.
namespace jkiln::jit::leaf {
namespace {

constexpr ptrdiff_t kGroups = 8;
constexpr ptrdiff_t kBytesInHalf = kGroups / 2 * kGroupBytes;

using Table = std::array<uint8_t, 16>;

struct Tables {
  // From a value to its digit, by its class: 0 for capitals, 1 for small letters, and then one for each
  // value.
  Table toDigit{};
  // Back, by the digit's high four bits. The digit for 63 shares those with others, so it has the first row.
  Table toValue{};
  // By a byte's low four bits: which high ones make it a digit.
  Table digitBits{};

  constexpr explicit Tables(const Alphabet& alphabet) {
    for (int value = 0; value < 64; ++value) {
      const int digit = alphabet.digits[value];
      toDigit[value < 52 ? value / 26 : value - 50] = static_cast<uint8_t>(digit - value);
      toValue[value == 63 ? 0 : digit >> 4] = static_cast<uint8_t>(value - digit);
      digitBits[digit & 15] |= 1U << (digit >> 4);
    }
  }
};

constexpr std::array kTables = {Tables(alphabetFor(false)), Tables(alphabetFor(true))};
constexpr Table kBitOfNumber = {1, 2, 4, 8, 16, 32, 64, 128};
// Each group as two big-endian pairs that overlap in its middle byte.
constexpr Table kOverlappingPairs = {1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10};
// The low three bytes of each word, from the highest.
constexpr Table kPackedGroups = {2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12};

[[gnu::target("avx2")]] __m256i inBothHalves(const Table& table) {
  return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(table.data())));
}

[[gnu::target("avx2")]] ptrdiff_t encode(const uint8_t* from, ptrdiff_t count, uint8_t* to,
                                         const Tables& tables) {
  // The second half's load reaches into the two groups that follow.
  constexpr ptrdiff_t kGroupsRead = kGroups + 2;
  const __m256i pairing = inBothHalves(kOverlappingPairs);
  const __m256i toDigit = inBothHalves(tables.toDigit);
  ptrdiff_t done = 0;
  for (; count - done >= kGroupsRead; done += kGroups, from += 2 * kBytesInHalf, to += sizeof(__m256i)) {
    const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(from + kBytesInHalf),
                                              reinterpret_cast<const __m128i*>(from));
    const __m256i pairs = _mm256_shuffle_epi8(bytes, pairing);
    // A multiplication shifts the two pairs of a word by different counts.
    const __m256i even =
        _mm256_mulhi_epu16(pairs & _mm256_set1_epi32(0x0fc0'fc00), _mm256_set1_epi32(1 << 26 | 1 << 6));
    const __m256i odd =
        _mm256_mullo_epi16(pairs & _mm256_set1_epi32(0x003f'03f0), _mm256_set1_epi32(1 << 24 | 1 << 4));
    const __m256i values = even | odd;
    const __m256i classes = _mm256_sub_epi8(_mm256_subs_epu8(values, _mm256_set1_epi8(51)),
                                            _mm256_cmpgt_epi8(values, _mm256_set1_epi8(25)));
    const __m256i digits = _mm256_add_epi8(values, _mm256_shuffle_epi8(toDigit, classes));
    std::memcpy(to, &digits, sizeof digits);
  }
  return done;
}

[[gnu::target("avx2")]] ptrdiff_t decode(const uint8_t* from, ptrdiff_t count, uint8_t* to, bool isForUrls) {
  const Tables& tables = kTables[isForUrls ? 1 : 0];
  const __m256i digitBits = inBothHalves(tables.digitBits);
  const __m256i bitOfNumber = inBothHalves(kBitOfNumber);
  const __m256i toValue = inBothHalves(tables.toValue);
  const __m256i packing = inBothHalves(kPackedGroups);
  const __m256i lastDigit = _mm256_set1_epi8(static_cast<char>(alphabetFor(isForUrls).digits.back()));
  ptrdiff_t done = 0;
  for (; count - done >= kGroups; done += kGroups, from += sizeof(__m256i), to += 2 * kBytesInHalf) {
    const __m256i digits = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
    const __m256i high = _mm256_srli_epi16(digits, 4) & _mm256_set1_epi8(15);
    const __m256i bits = _mm256_shuffle_epi8(digitBits, digits) & _mm256_shuffle_epi8(bitOfNumber, high);
    if (_mm256_movemask_epi8(_mm256_cmpeq_epi8(bits, _mm256_setzero_si256())) != 0) break;
    const __m256i rows = high & ~_mm256_cmpeq_epi8(digits, lastDigit);
    const __m256i values = _mm256_add_epi8(digits, _mm256_shuffle_epi8(toValue, rows));
    const __m256i pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(1 << 8 | 1 << 6));
    const __m256i words = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 1 << 12));
    const __m256i bytes = _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(words, packing),
                                                      _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    std::memcpy(to, &bytes, 2 * kBytesInHalf);
  }
  return done;
}

// AVX-512 with VBMI moves any byte of a vector to any place, so an alphabet is its own table.
#define JKILN_VBMI [[gnu::target("avx512f,avx512bw,avx512vbmi")]]

constexpr ptrdiff_t kWideGroups = sizeof(__m512i) / kGroupDigits;
constexpr __mmask64 kBytesOfWideGroups = (__mmask64{1} << kWideGroups * kGroupBytes) - 1;

// Repeats what `pattern` does for the first group. The groups that it reads are `stride` bytes apart.
constexpr std::array<uint8_t, sizeof(__m512i)> forEachGroup(std::span<const uint8_t> pattern, size_t stride) {
  std::array<uint8_t, sizeof(__m512i)> places{};
  for (size_t index = 0; index < kWideGroups * pattern.size(); ++index) {
    places[index] = static_cast<uint8_t>(index / pattern.size() * stride + pattern[index % pattern.size()]);
  }
  return places;
}

JKILN_VBMI ptrdiff_t encodeWide(const uint8_t* from, ptrdiff_t count, uint8_t* to, const Alphabet& alphabet) {
  static constexpr auto kPairs = forEachGroup(std::span(kOverlappingPairs).first(kGroupDigits), kGroupBytes);
  // The bit at which each value of two such groups starts.
  constexpr std::array<uint8_t, 8> kStarts = {10, 4, 22, 16, 42, 36, 54, 48};
  const __m512i pairing = _mm512_loadu_si512(kPairs.data());
  const __m512i starts = _mm512_set1_epi64(std::bit_cast<int64_t>(kStarts));
  const __m512i digits = _mm512_loadu_si512(alphabet.digits.data());
  ptrdiff_t done = 0;
  for (; count - done >= kWideGroups; done += kWideGroups) {
    const __m512i bytes = _mm512_maskz_loadu_epi8(kBytesOfWideGroups, from + done * kGroupBytes);
    const __m512i values = _mm512_multishift_epi64_epi8(starts, _mm512_permutexvar_epi8(pairing, bytes));
    _mm512_storeu_si512(to + done * kGroupDigits, _mm512_permutexvar_epi8(values, digits));
  }
  return done;
}

JKILN_VBMI ptrdiff_t decodeWide(const uint8_t* from, ptrdiff_t count, uint8_t* to, const Alphabet& alphabet) {
  static constexpr auto kPacked = forEachGroup(std::span(kPackedGroups).first(kGroupBytes), kGroupDigits);
  const __m512i packing = _mm512_loadu_si512(kPacked.data());
  const __m512i lowValues = _mm512_loadu_si512(alphabet.values.data());
  const __m512i highValues = _mm512_loadu_si512(&alphabet.values[sizeof(__m512i)]);
  ptrdiff_t done = 0;
  for (; count - done >= kWideGroups; done += kWideGroups) {
    const __m512i digits = _mm512_loadu_si512(from + done * kGroupDigits);
    const __m512i values = _mm512_permutex2var_epi8(lowValues, digits, highValues);
    // The highest bit marks both a byte beyond ASCII and kNoDigit.
    if (_mm512_movepi8_mask(digits | values) != 0) break;
    const __m512i pairs = _mm512_maddubs_epi16(values, _mm512_set1_epi16(1 << 8 | 1 << 6));
    const __m512i words = _mm512_madd_epi16(pairs, _mm512_set1_epi32(1 << 16 | 1 << 12));
    _mm512_mask_storeu_epi8(to + done * kGroupBytes, kBytesOfWideGroups,
                            _mm512_permutexvar_epi8(packing, words));
  }
  return done;
}

}  // namespace

ptrdiff_t encodeByVectors(const uint8_t* from, ptrdiff_t count, uint8_t* to, bool isForUrls) {
  if (!__builtin_cpu_supports("avx2")) return 0;
  const ptrdiff_t done =
      __builtin_cpu_supports("avx512vbmi") ? encodeWide(from, count, to, alphabetFor(isForUrls)) : 0;
  return done + encode(from + done * kGroupBytes, count - done, to + done * kGroupDigits,
                       kTables[isForUrls ? 1 : 0]);
}

ptrdiff_t decodeByVectors(const uint8_t* from, ptrdiff_t count, uint8_t* to, bool isForUrls) {
  if (!__builtin_cpu_supports("avx2")) return 0;
  const ptrdiff_t done =
      __builtin_cpu_supports("avx512vbmi") ? decodeWide(from, count, to, alphabetFor(isForUrls)) : 0;
  return done + decode(from + done * kGroupDigits, count - done, to + done * kGroupBytes, isForUrls);
}

}  // namespace jkiln::jit::leaf
