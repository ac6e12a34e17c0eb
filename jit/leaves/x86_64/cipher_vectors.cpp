#include "jit/leaves/cipher_vectors.h"

#include <immintrin.h>

#include <array>
#include <bit>
#include <utility>

#include "runtime/base/unaligned.h"

#define JKILN_AVX512_CIPHERS [[gnu::target("aes,pclmul,vaes,vpclmulqdq,avx512f,avx512bw,avx512vl")]]

namespace jkiln::jit::leaf {
namespace {

using Vector = __m512i;

constexpr size_t kBlocksInVector = sizeof(Vector) / sizeof(AesBlock);
// Enough to hide the latency of an instruction.
constexpr size_t kVectorsAtOnce = 8;
constexpr size_t kStepBlocks = kVectorsAtOnce * kBlocksInVector;
constexpr size_t kStepBytes = kVectorsAtOnce * sizeof(Vector);

bool hasInstructions() {
  return __builtin_cpu_supports("vaes") && __builtin_cpu_supports("vpclmulqdq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}

JKILN_AVX512_CIPHERS Vector vectorAt(const uint8_t* bytes, size_t index) {
  return _mm512_loadu_si512(bytes + index * sizeof(Vector));
}

JKILN_AVX512_CIPHERS Vector inEachBlock(Uint128 value) {
  return _mm512_broadcast_i32x4(std::bit_cast<__m128i>(value));
}

JKILN_AVX512_CIPHERS Vector inFirstBlock(Uint128 value) {
  return _mm512_zextsi128_si512(std::bit_cast<__m128i>(value));
}

// Between blocks and the big-endian numbers that they hold.
JKILN_AVX512_CIPHERS Vector reversed(Vector blocks) {
  return _mm512_shuffle_epi8(
      blocks, _mm512_broadcast_i32x4(_mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)));
}

class RoundKeys {
 public:
  JKILN_AVX512_CIPHERS RoundKeys(std::span<const int32_t> words, bool decrypts)
      : last_(words.size() / kAesKeyWords - 1) {
    const Vector wordSwap =
        _mm512_broadcast_i32x4(_mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
    for (size_t round = 0; round <= last_; ++round) {
      const auto key = loadUnaligned<Uint128>(&words[keyOfRound(decrypts, round, last_) * kAesKeyWords]);
      keys_[round] = _mm512_shuffle_epi8(inEachBlock(key), wordSwap);
    }
  }

  template <bool kDecrypts>
  [[gnu::always_inline]] JKILN_AVX512_CIPHERS void cipher(Vector (&states)[kVectorsAtOnce]) const {
    for (Vector& state : states) {
      state ^= keys_[0];
    }
    for (size_t round = 1; round < last_; ++round) {
      for (Vector& state : states) {
        state =
            kDecrypts ? _mm512_aesdec_epi128(state, keys_[round]) : _mm512_aesenc_epi128(state, keys_[round]);
      }
    }
    for (Vector& state : states) {
      state = kDecrypts ? _mm512_aesdeclast_epi128(state, keys_[last_])
                        : _mm512_aesenclast_epi128(state, keys_[last_]);
    }
  }

 private:
  size_t last_;
  Vector keys_[kMostAesRounds + 1];
};

template <AesMode kMode>
JKILN_AVX512_CIPHERS size_t cipherSteps(const AesRun& run, AesBlock& state) {
  constexpr bool kDecrypts = kMode == AesMode::kDecryptEach || kMode == AesMode::kDecryptChained;
  const RoundKeys keys(run.keys, kDecrypts);
  // Its last block is the one before the next that is read.
  Vector chain = inEachBlock(std::bit_cast<Uint128>(state));
  Vector counts = reversed(chain) + Vector{0, 0, 1, 0, 2, 0, 3, 0};
  const uint8_t* source = run.source;
  uint8_t* target = run.target;
  const size_t steps = run.blocks / kStepBlocks;
  for (size_t step = 0; step < steps; ++step, source += kStepBytes, target += kStepBytes) {
    Vector states[kVectorsAtOnce];
    for (size_t index = 0; index < kVectorsAtOnce; ++index) {
      states[index] = kMode == AesMode::kCounter ? reversed(counts) : vectorAt(source, index);
      counts += inEachBlock(kBlocksInVector);
    }
    keys.cipher<kDecrypts>(states);
    for (size_t index = 0; index < kVectorsAtOnce; ++index) {
      const Vector input = vectorAt(source, index);
      if (kMode == AesMode::kCounter) states[index] ^= input;
      if (kMode == AesMode::kDecryptChained) states[index] ^= _mm512_alignr_epi64(input, chain, 6);
      chain = input;
      _mm512_storeu_si512(target + index * sizeof(Vector), states[index]);
    }
  }
  if (kMode == AesMode::kCounter) state = std::bit_cast<AesBlock>(_mm512_castsi512_si128(reversed(counts)));
  if (kMode == AesMode::kDecryptChained) state = std::bit_cast<AesBlock>(_mm512_extracti32x4_epi32(chain, 3));
  return steps * kStepBlocks;
}

// The vectors count in the low half of the counter alone.
bool carriesWithin(AesBlock counter, size_t blocks) {
  return static_cast<uint64_t>(std::byteswap(std::bit_cast<Uint128>(counter))) > UINT64_MAX - blocks;
}

// In each block, a sum of products in GHASH's field. Read as plain polynomials, its numbers are residues of
// x^128 + x^127 + x^126 + x^121 + 1, and their product in the field is the plain one over x^127.
class FieldSums {
 public:
  JKILN_AVX512_CIPHERS FieldSums() : high_{}, middle_{}, low_{} {}

  JKILN_AVX512_CIPHERS void addProduct(Vector first, Vector second) {
    high_ ^= _mm512_clmulepi64_epi128(first, second, 0x11);
    middle_ ^= _mm512_clmulepi64_epi128(first, second, 0x01) ^ _mm512_clmulepi64_epi128(first, second, 0x10);
    low_ ^= _mm512_clmulepi64_epi128(first, second, 0x00);
  }

  // Divides by x^128, which is right if one factor of each product was `raised`.
  JKILN_AVX512_CIPHERS Vector reduced() const { return high_ ^ overHalf(middle_ ^ overHalf(low_)); }

  // Times x.
  static Uint128 raised(Uint128 number) {
    return number << 1U ^ (number >> 127U != 0 ? Uint128{kUpperTerms} << 64U | 1U : 0);
  }

 private:
  static constexpr uint64_t kUpperTerms = 0xc200'0000'0000'0000;

  // Over x^64, after adding the multiple of the modulus that clears the low half.
  JKILN_AVX512_CIPHERS static Vector overHalf(Vector numbers) {
    return _mm512_shuffle_epi32(numbers, _MM_PERM_BADC) ^
           _mm512_clmulepi64_epi128(numbers, inEachBlock(kUpperTerms), 0x00);
  }

  Vector high_;
  Vector middle_;
  Vector low_;
};

JKILN_AVX512_CIPHERS Vector fieldProduct(Vector first, Vector second) {
  FieldSums sums;
  sums.addProduct(first, second);
  return sums.reduced();
}

JKILN_AVX512_CIPHERS Vector firstBlockInEach(Vector blocks) {
  return _mm512_shuffle_i64x2(blocks, blocks, 0);
}

JKILN_AVX512_CIPHERS Uint128 sumOfBlocks(Vector blocks) {
  const __m256i halves = _mm512_castsi512_si256(blocks) ^ _mm512_extracti64x4_epi64(blocks, 1);
  return std::bit_cast<Uint128>(_mm256_castsi256_si128(halves) ^ _mm256_extracti128_si256(halves, 1));
}

JKILN_AVX512_CIPHERS size_t ghashSteps(Uint128& hash, Uint128 subkey, const uint8_t* bytes, size_t blocks) {
  // The subkey's powers, raised, from that of kStepBlocks down to the first.
  Vector powers[kVectorsAtOnce];
  const Vector first = inEachBlock(FieldSums::raised(subkey));
  const Vector second = fieldProduct(first, first);
  const Vector lowest = _mm512_mask_blend_epi64(0b1100'1100, second, first);
  powers[kVectorsAtOnce - 1] = _mm512_mask_blend_epi64(0b1111'0000, fieldProduct(lowest, second), lowest);
  for (size_t known = 1; known < kVectorsAtOnce; known *= 2) {
    const Vector highest = firstBlockInEach(powers[kVectorsAtOnce - known]);
    for (size_t index = kVectorsAtOnce - known; index < kVectorsAtOnce; ++index) {
      powers[index - known] = fieldProduct(powers[index], highest);
    }
  }

  // The hash is the sum of these blocks. They are added last, as nothing else in a step waits for them.
  Vector parts = inFirstBlock(hash);
  const Vector overOneStep = firstBlockInEach(powers[0]);
  const size_t steps = blocks / kStepBlocks;
  for (size_t step = 0; step < steps; ++step, bytes += kStepBytes) {
    FieldSums sums;
    for (size_t index = 0; index < kVectorsAtOnce; ++index) {
      sums.addProduct(reversed(vectorAt(bytes, index)), powers[index]);
    }
    sums.addProduct(parts, overOneStep);
    parts = sums.reduced();
  }
  hash = sumOfBlocks(parts);
  return steps * kStepBlocks;
}

// Blocks with the remainder that these would have if so many bytes of zeros followed.
template <size_t kBytes>
JKILN_AVX512_CIPHERS Vector movedOn(Vector blocks) {
  // A product is a bit short, and a power in the low bits of a half counts x^32 more.
  constexpr Uint128 kFactors = Uint128{crc32cPower(8 * kBytes - 33)} << 64U | crc32cPower(8 * kBytes + 31);
  const Vector factors = inEachBlock(kFactors);
  return _mm512_clmulepi64_epi128(blocks, factors, 0x00) ^ _mm512_clmulepi64_epi128(blocks, factors, 0x11);
}

// Folds the steps into one vector that has their remainder.
JKILN_AVX512_CIPHERS size_t crc32cSteps(uint32_t& remainder, std::span<const uint8_t> bytes) {
  Vector folded[kVectorsAtOnce];
  for (size_t index = 0; index < kVectorsAtOnce; ++index) {
    folded[index] = vectorAt(bytes.data(), index);
  }
  folded[0] ^= inFirstBlock(remainder);
  size_t done = kStepBytes;
  for (; bytes.size() - done >= kStepBytes; done += kStepBytes) {
    for (size_t index = 0; index < kVectorsAtOnce; ++index) {
      folded[index] = movedOn<kStepBytes>(folded[index]) ^ vectorAt(&bytes[done], index);
    }
  }
  for (size_t index = 1; index < kVectorsAtOnce; ++index) {
    folded[0] = movedOn<sizeof(Vector)>(folded[0]) ^ folded[index];
  }
  remainder = updateCrc32c(0, std::bit_cast<std::array<uint8_t, sizeof(Vector)>>(folded[0]));
  return done;
}

}  // namespace

size_t cipherByVectors(AesMode mode, const AesRun& run, AesBlock& state) {
  if (run.blocks < kStepBlocks || !hasInstructions()) return 0;
  switch (mode) {
    case AesMode::kEncryptEach: return cipherSteps<AesMode::kEncryptEach>(run, state);
    case AesMode::kDecryptEach: return cipherSteps<AesMode::kDecryptEach>(run, state);
    case AesMode::kDecryptChained: return cipherSteps<AesMode::kDecryptChained>(run, state);
    case AesMode::kCounter:
      return carriesWithin(state, run.blocks) ? 0 : cipherSteps<AesMode::kCounter>(run, state);
  }
  std::unreachable();
}

size_t ghashByVectors(Uint128& hash, Uint128 subkey, const uint8_t* bytes, size_t blocks) {
  return blocks >= kStepBlocks && hasInstructions() ? ghashSteps(hash, subkey, bytes, blocks) : 0;
}

size_t crc32cByVectors(uint32_t& remainder, std::span<const uint8_t> bytes) {
  return bytes.size() >= kStepBytes && hasInstructions() ? crc32cSteps(remainder, bytes) : 0;
}

}  // namespace jkiln::jit::leaf
