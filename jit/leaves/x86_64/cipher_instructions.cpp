#include "jit/leaves/cipher_instructions.h"

#include <immintrin.h>

#include <bit>

#include "jit/leaves/elements.h"
#include "runtime/base/unaligned.h"

#define JKILN_CIPHER_TARGET [[gnu::target("aes,pclmul,sse4.2")]]
#define JKILN_WIDE_CIPHER_TARGET [[gnu::target("aes,pclmul,vaes,vpclmulqdq,avx2")]]

namespace jkiln::jit::leaf {
namespace {

JKILN_CIPHER_TARGET __m128i roundKey(std::span<const int32_t> keys, size_t round) {
  const auto bytes = loadUnaligned<AesBlock>(&keys[round * kAesKeyWords]);
  return __builtin_shufflevector(bytes, bytes, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
}

bool hasWideCiphers() {
  return __builtin_cpu_supports("vaes") && __builtin_cpu_supports("vpclmulqdq") &&
         __builtin_cpu_supports("avx2");
}

constexpr size_t kBlocksInVector = sizeof(__m256i) / sizeof(AesBlock);
// Enough to hide the latency of a round.
constexpr size_t kStatesAtOnce = 8;

JKILN_WIDE_CIPHER_TARGET __m256i loadVector(const void* place) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(place));
}

JKILN_WIDE_CIPHER_TARGET void storeVector(void* place, __m256i value) {
  _mm256_storeu_si256(static_cast<__m256i*>(place), value);
}

// These two take blocks from the front while they have enough for kStatesAtOnce, and return the rest.
template <bool kDecrypts>
JKILN_WIDE_CIPHER_TARGET std::span<AesBlock> cipherInVectors(std::span<const int32_t> keys,
                                                             std::span<AesBlock> blocks) {
  constexpr size_t kStep = kStatesAtOnce * kBlocksInVector;
  const size_t last = keys.size() / kAesKeyWords - 1;
  __m256i wideKeys[kMostAesRounds + 1];
  for (size_t round = 0; round <= last; ++round) {
    wideKeys[round] = _mm256_broadcastsi128_si256(roundKey(keys, keyOfRound(kDecrypts, round, last)));
  }
  for (; blocks.size() >= kStep; blocks = blocks.subspan(kStep)) {
    __m256i states[kStatesAtOnce];
    for (size_t index = 0; index < kStatesAtOnce; ++index) {
      states[index] = loadVector(&blocks[index * kBlocksInVector]) ^ wideKeys[0];
    }
    for (size_t round = 1; round < last; ++round) {
      for (__m256i& state : states) {
        state = kDecrypts ? _mm256_aesdec_epi128(state, wideKeys[round])
                          : _mm256_aesenc_epi128(state, wideKeys[round]);
      }
    }
    for (size_t index = 0; index < kStatesAtOnce; ++index) {
      storeVector(&blocks[index * kBlocksInVector],
                  kDecrypts ? _mm256_aesdeclast_epi128(states[index], wideKeys[last])
                            : _mm256_aesenclast_epi128(states[index], wideKeys[last]));
    }
  }
  return blocks;
}

template <bool kDecrypts, size_t kStates>
JKILN_CIPHER_TARGET std::span<AesBlock> cipherTogether(std::span<const int32_t> keys,
                                                       std::span<AesBlock> blocks) {
  const size_t last = keys.size() / kAesKeyWords - 1;
  for (; blocks.size() >= kStates; blocks = blocks.subspan(kStates)) {
    __m128i states[kStates];
    for (size_t index = 0; index < kStates; ++index) {
      states[index] = _mm_xor_si128(blocks[index], roundKey(keys, kDecrypts ? 1 : 0));
    }
    for (size_t round = 1; round < last; ++round) {
      const __m128i key = roundKey(keys, kDecrypts ? round + 1 : round);
      for (__m128i& state : states) {
        state = kDecrypts ? _mm_aesdec_si128(state, key) : _mm_aesenc_si128(state, key);
      }
    }
    const __m128i key = roundKey(keys, kDecrypts ? 0 : last);
    for (size_t index = 0; index < kStates; ++index) {
      blocks[index] =
          kDecrypts ? _mm_aesdeclast_si128(states[index], key) : _mm_aesenclast_si128(states[index], key);
    }
  }
  return blocks;
}

template <bool kDecrypts>
JKILN_CIPHER_TARGET void cipher(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  if (blocks.size() >= kStatesAtOnce * kBlocksInVector && hasWideCiphers())
    blocks = cipherInVectors<kDecrypts>(keys, blocks);
  cipherTogether<kDecrypts, 1>(keys, cipherTogether<kDecrypts, kStatesAtOnce>(keys, blocks));
}

JKILN_CIPHER_TARGET __m128i reversedBytes() {
  return _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

JKILN_WIDE_CIPHER_TARGET Uint128 sumOfHalves(__m256i vector) {
  return std::bit_cast<Uint128>(_mm256_castsi256_si128(vector) ^ _mm256_extracti128_si256(vector, 1));
}

JKILN_WIDE_CIPHER_TARGET WideProduct sumOfProductsInVectors(const uint8_t* blocks,
                                                            std::span<const Uint128, kGhashBatch> factors) {
  const __m256i reversal = _mm256_broadcastsi128_si256(reversedBytes());
  __m256i high = _mm256_setzero_si256();
  __m256i middle = high;
  __m256i low = high;
  for (size_t index = 0; index < kGhashBatch; index += kBlocksInVector) {
    const __m256i block = _mm256_shuffle_epi8(loadVector(blocks + index * sizeof(AesBlock)), reversal);
    const __m256i factor = loadVector(&factors[index]);
    high ^= _mm256_clmulepi64_epi128(block, factor, 0x11);
    middle ^= _mm256_clmulepi64_epi128(block, factor, 0x01) ^ _mm256_clmulepi64_epi128(block, factor, 0x10);
    low ^= _mm256_clmulepi64_epi128(block, factor, 0x00);
  }
  return {sumOfHalves(high), sumOfHalves(middle), sumOfHalves(low)};
}

}  // namespace

bool hasCipherInstructions() {
  return __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul") &&
         __builtin_cpu_supports("sse4.2");
}

JKILN_CIPHER_TARGET void encryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  cipher<false>(keys, blocks);
}

JKILN_CIPHER_TARGET void decryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  cipher<true>(keys, blocks);
}

JKILN_CIPHER_TARGET WideProduct sumOfProducts(const uint8_t* blocks,
                                              std::span<const Uint128, kGhashBatch> factors) {
  if (hasWideCiphers()) return sumOfProductsInVectors(blocks, factors);
  __m128i high = _mm_setzero_si128();
  __m128i middle = high;
  __m128i low = high;
  for (size_t index = 0; index < kGhashBatch; ++index) {
    const __m128i block =
        _mm_shuffle_epi8(loadUnaligned<__m128i>(blocks + index * sizeof(AesBlock)), reversedBytes());
    const auto factor = std::bit_cast<__m128i>(factors[index]);
    high ^= _mm_clmulepi64_si128(block, factor, 0x11);
    middle ^= _mm_clmulepi64_si128(block, factor, 0x01) ^ _mm_clmulepi64_si128(block, factor, 0x10);
    low ^= _mm_clmulepi64_si128(block, factor, 0x00);
  }
  return {std::bit_cast<Uint128>(high), std::bit_cast<Uint128>(middle), std::bit_cast<Uint128>(low)};
}

JKILN_CIPHER_TARGET Uint128 carrylessProduct(uint64_t first, uint64_t second) {
  const auto left = std::bit_cast<__m128i>(Uint128{first});
  const auto right = std::bit_cast<__m128i>(Uint128{second});
  return std::bit_cast<Uint128>(_mm_clmulepi64_si128(left, right, 0));
}

JKILN_CIPHER_TARGET uint32_t updateCrc32c(uint32_t remainder, std::span<const uint8_t> bytes) {
  for (; bytes.size() >= sizeof(uint64_t); bytes = bytes.subspan(sizeof(uint64_t))) {
    remainder = _mm_crc32_u64(remainder, loadUnaligned<uint64_t>(bytes.data()));
  }
  for (const uint8_t byte : bytes) {
    remainder = _mm_crc32_u8(remainder, byte);
  }
  return remainder;
}

JKILN_CIPHER_TARGET void updateCrc32cStreams(std::array<uint32_t, kCrcStreams>& remainders,
                                             const uint8_t* bytes, size_t bytesEach) {
  std::array<uint32_t, kCrcStreams> held = remainders;
  for (size_t offset = 0; offset < bytesEach; offset += sizeof(uint64_t)) {
    for (size_t stream = 0; stream < kCrcStreams; ++stream) {
      held[stream] =
          _mm_crc32_u64(held[stream], loadUnaligned<uint64_t>(bytes + stream * bytesEach + offset));
    }
  }
  remainders = held;
}

}  // namespace jkiln::jit::leaf
