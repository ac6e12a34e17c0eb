#include "jit/leaves/cipher_instructions.h"

#include <arm_acle.h>
#include <arm_neon.h>
#include <sys/auxv.h>

#include <bit>

#include "jit/leaves/elements.h"
#include "runtime/base/unaligned.h"

#define JKILN_CIPHER_TARGET [[gnu::target("aes,crc")]]

namespace jkiln::jit::leaf {
namespace {

uint8x16_t roundKey(std::span<const int32_t> keys, size_t round) {
  return vrev32q_u8(loadUnaligned<uint8x16_t>(&keys[round * kAesKeyWords]));
}

}  // namespace

bool hasCipherInstructions() {
  constexpr uint64_t kNeeded = HWCAP_AES | HWCAP_PMULL | HWCAP_CRC32;
  return (getauxval(AT_HWCAP) & kNeeded) == kNeeded;
}

// These instructions add the key at the start of a round, where the standard adds it at the end.
JKILN_CIPHER_TARGET void encryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  const size_t last = keys.size() / kAesKeyWords - 1;
  for (AesBlock& block : blocks) {
    uint8x16_t state = block;
    for (size_t round = 0; round + 1 < last; ++round) {
      state = vaesmcq_u8(vaeseq_u8(state, roundKey(keys, round)));
    }
    block = veorq_u8(vaeseq_u8(state, roundKey(keys, last - 1)), roundKey(keys, last));
  }
}

JKILN_CIPHER_TARGET void decryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  const size_t last = keys.size() / kAesKeyWords - 1;
  for (AesBlock& block : blocks) {
    uint8x16_t state = block;
    for (size_t round = 1; round < last; ++round) {
      state = vaesimcq_u8(vaesdq_u8(state, roundKey(keys, round)));
    }
    block = veorq_u8(vaesdq_u8(state, roundKey(keys, last)), roundKey(keys, 0));
  }
}

JKILN_CIPHER_TARGET Uint128 carrylessProduct(uint64_t first, uint64_t second) {
  return vmull_p64(first, second);
}

JKILN_CIPHER_TARGET WideProduct sumOfProducts(const uint8_t* blocks,
                                              std::span<const Uint128, kGhashBatch> factors) {
  WideProduct sum;
  for (const Uint128 factor : factors) {
    const uint64_t high = std::byteswap(loadUnaligned<uint64_t>(blocks));
    const uint64_t low = std::byteswap(loadUnaligned<uint64_t>(blocks + sizeof(uint64_t)));
    sum.high ^= vmull_p64(high, factor >> 64U);
    sum.middle ^= vmull_p64(high, factor) ^ vmull_p64(low, factor >> 64U);
    sum.low ^= vmull_p64(low, factor);
    blocks += sizeof(AesBlock);
  }
  return sum;
}

JKILN_CIPHER_TARGET uint32_t updateCrc32c(uint32_t remainder, std::span<const uint8_t> bytes) {
  for (; bytes.size() >= sizeof(uint64_t); bytes = bytes.subspan(sizeof(uint64_t))) {
    remainder = __crc32cd(remainder, loadUnaligned<uint64_t>(bytes.data()));
  }
  for (const uint8_t byte : bytes) {
    remainder = __crc32cb(remainder, byte);
  }
  return remainder;
}

JKILN_CIPHER_TARGET void updateCrc32cStreams(std::array<uint32_t, kCrcStreams>& remainders,
                                             const uint8_t* bytes, size_t bytesEach) {
  std::array<uint32_t, kCrcStreams> held = remainders;
  for (size_t offset = 0; offset < bytesEach; offset += sizeof(uint64_t)) {
    for (size_t stream = 0; stream < kCrcStreams; ++stream) {
      held[stream] = __crc32cd(held[stream], loadUnaligned<uint64_t>(bytes + stream * bytesEach + offset));
    }
  }
  remainders = held;
}

}  // namespace jkiln::jit::leaf
