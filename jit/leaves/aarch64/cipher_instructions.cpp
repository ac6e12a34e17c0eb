#include "jit/leaves/cipher_instructions.h"

#include <arm_acle.h>
#include <arm_neon.h>
#include <sys/auxv.h>

#include "jit/leaves/elements.h"
#include "runtime/base/unaligned.h"

#define JKILN_CIPHER_TARGET [[gnu::target("aes,crc")]]

namespace jkiln::jit::leaf {
namespace {

constexpr size_t kKeyWords = 4;

uint8x16_t roundKey(std::span<const int32_t> keys, size_t round) {
  return vrev32q_u8(loadUnaligned<uint8x16_t>(&keys[round * kKeyWords]));
}

}  // namespace

bool hasCipherInstructions() {
  constexpr uint64_t kNeeded = HWCAP_AES | HWCAP_PMULL | HWCAP_CRC32;
  return (getauxval(AT_HWCAP) & kNeeded) == kNeeded;
}

// These instructions add the key at the start of a round, where the standard adds it at the end.
JKILN_CIPHER_TARGET void encryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  const size_t last = keys.size() / kKeyWords - 1;
  for (AesBlock& block : blocks) {
    uint8x16_t state = block;
    for (size_t round = 0; round + 1 < last; ++round) {
      state = vaesmcq_u8(vaeseq_u8(state, roundKey(keys, round)));
    }
    block = veorq_u8(vaeseq_u8(state, roundKey(keys, last - 1)), roundKey(keys, last));
  }
}

JKILN_CIPHER_TARGET void decryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks) {
  const size_t last = keys.size() / kKeyWords - 1;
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

JKILN_CIPHER_TARGET uint32_t updateCrc32c(uint32_t remainder, std::span<const uint8_t> bytes) {
  for (; bytes.size() >= sizeof(uint64_t); bytes = bytes.subspan(sizeof(uint64_t))) {
    remainder = __crc32cd(remainder, loadUnaligned<uint64_t>(bytes.data()));
  }
  for (const uint8_t byte : bytes) {
    remainder = __crc32cb(remainder, byte);
  }
  return remainder;
}

}  // namespace jkiln::jit::leaf
