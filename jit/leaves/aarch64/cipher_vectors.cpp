#include "jit/leaves/cipher_vectors.h"

// Neon's vectors hold one block.
namespace jkiln::jit::leaf {

size_t cipherByVectors(AesMode /*mode*/, const AesRun& /*run*/, AesBlock& /*state*/) { return 0; }

size_t ghashByVectors(Uint128& /*hash*/, Uint128 /*subkey*/, const uint8_t* /*bytes*/, size_t /*blocks*/) {
  return 0;
}

size_t crc32cByVectors(uint32_t& /*remainder*/, std::span<const uint8_t> /*bytes*/) { return 0; }

}  // namespace jkiln::jit::leaf
