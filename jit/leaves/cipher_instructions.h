#pragma once

#include <array>
#include <cstdint>
#include <span>

// The processor's instructions for AES, GHASH and CRC-32C. Each CPU's folder has these functions.
namespace jkiln::jit::leaf {

// Sixteen bytes, in the order that they have in memory.
using AesBlock = uint8_t __attribute__((vector_size(16)));
using Uint128 = unsigned __int128;

// The others may be called only if this holds.
bool hasCipherInstructions();

inline constexpr size_t kAesKeyWords = 4;
inline constexpr size_t kMostAesRounds = 14;

// The keys are AESCrypt's: four big-endian words for each round, and four more. To decrypt, they are those of
// the equivalent inverse cipher (FIPS 197, 5.3.5), with the last round's in front.
void encryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks);
void decryptBlocks(std::span<const int32_t> keys, std::span<AesBlock> blocks);

// The keys in the order of their use.
constexpr size_t keyOfRound(bool decrypts, size_t round, size_t last) {
  return decrypts ? (round + 1) % (last + 1) : round;
}

Uint128 carrylessProduct(uint64_t first, uint64_t second);
// A product of two numbers of 128 bits, by the products of their halves.
struct WideProduct {
  Uint128 high = 0;
  Uint128 middle = 0;
  Uint128 low = 0;
};

inline constexpr size_t kGhashBatch = 32;

// The sum of each of so many blocks, as a big-endian number, times its factor.
WideProduct sumOfProducts(const uint8_t* blocks, std::span<const Uint128, kGhashBatch> factors);

// x^exponent modulo CRC-32C's polynomial. The highest bit is the coefficient of x^0.
constexpr uint32_t crc32cPower(size_t exponent) {
  constexpr uint32_t kPolynomial = 0x82f6'3b78;
  uint32_t power = 1U << 31U;
  for (; exponent > 0; --exponent) {
    power = power >> 1U ^ ((power & 1U) != 0 ? kPolynomial : 0);
  }
  return power;
}

uint32_t updateCrc32c(uint32_t remainder, std::span<const uint8_t> bytes);

inline constexpr size_t kCrcStreams = 4;

// Each remainder takes its own run of `bytesEach`, a multiple of 8. The runs follow each other.
void updateCrc32cStreams(std::array<uint32_t, kCrcStreams>& remainders, const uint8_t* bytes,
                         size_t bytesEach);

}  // namespace jkiln::jit::leaf
