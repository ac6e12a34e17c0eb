#pragma once

#include <cstdint>
#include <span>

#include "jit/leaves/cipher_instructions.h"

// Long runs of AES, GHASH and CRC-32C, on a processor whose instructions take four blocks each. A function
// does as much from the front as suits those, and returns how much: nothing, on any other processor.
namespace jkiln::jit::leaf {

enum class AesMode : uint8_t { kEncryptEach, kDecryptEach, kDecryptChained, kCounter };

struct AesRun {
  std::span<const int32_t> keys;  // As for encryptBlocks.
  const uint8_t* source;
  uint8_t* target;  // It may be the source, or lie below it.
  size_t blocks;
};

// Updates `state`, which is the chain or the counter.
size_t cipherByVectors(AesMode mode, const AesRun& run, AesBlock& state);

// Both numbers are in GHASH's field, with the coefficient of x^0 in the highest bit.
size_t ghashByVectors(Uint128& hash, Uint128 subkey, const uint8_t* bytes, size_t blocks);

size_t crc32cByVectors(uint32_t& remainder, std::span<const uint8_t> bytes);

}  // namespace jkiln::jit::leaf
