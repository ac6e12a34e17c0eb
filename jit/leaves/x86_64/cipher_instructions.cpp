#include "jit/leaves/cipher_instructions.h"

#include <immintrin.h>

#include <bit>

#include "jit/leaves/elements.h"
#include "runtime/base/unaligned.h"

#define JKILN_CIPHER_TARGET [[gnu::target("aes,pclmul,sse4.2")]]

namespace jkiln::jit::leaf {
namespace {

constexpr size_t kKeyWords = 4;

JKILN_CIPHER_TARGET __m128i roundKey(std::span<const int32_t> keys, size_t round) {
  const auto bytes = loadUnaligned<AesBlock>(&keys[round * kKeyWords]);
  return __builtin_shufflevector(bytes, bytes, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
}

}  // namespace

bool hasCipherInstructions() {
  return __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul") &&
         __builtin_cpu_supports("sse4.2");
}

JKILN_CIPHER_TARGET void encryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  const size_t last = keys.size() / kKeyWords - 1;
  for (AesBlock& block : blocks) {
    __m128i state = _mm_xor_si128(block, roundKey(keys, 0));
    for (size_t round = 1; round < last; ++round) {
      state = _mm_aesenc_si128(state, roundKey(keys, round));
    }
    block = _mm_aesenclast_si128(state, roundKey(keys, last));
  }
}

JKILN_CIPHER_TARGET void decryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  const size_t last = keys.size() / kKeyWords - 1;
  for (AesBlock& block : blocks) {
    __m128i state = _mm_xor_si128(block, roundKey(keys, 1));
    for (size_t round = 2; round <= last; ++round) {
      state = _mm_aesdec_si128(state, roundKey(keys, round));
    }
    block = _mm_aesdeclast_si128(state, roundKey(keys, 0));
  }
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

}  // namespace jkiln::jit::leaf
