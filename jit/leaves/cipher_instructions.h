#pragma once

#include <cstdint>
#include <span>

// The processor's instructions for AES, GHASH and CRC-32C. Each CPU's folder has these functions.
namespace jkiln::jit::leaf {

// Sixteen bytes, in the order that they have in memory.
using AesBlock = uint8_t __attribute__((vector_size(16)));
using Uint128 = unsigned __int128;

// The others may be called only if this holds.
bool hasCipherInstructions();

// The keys are AESCrypt's: four big-endian words for each round, and four more. To decrypt, they are those of
// the equivalent inverse cipher (FIPS 197, 5.3.5), with the last round's in front.
void encryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks);
void decryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks);

Uint128 carrylessProduct(uint64_t first, uint64_t second);
uint32_t updateCrc32c(uint32_t remainder, std::span<const uint8_t> bytes);

}  // namespace jkiln::jit::leaf
