#include "jit/leaves/digests.h"

// The state lives in Java arrays, and only OpenSSL's older interface takes a state from outside.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <libdeflate.h>
#include <openssl/md5.h>
#include <openssl/sha.h>

#include <bit>
#include <cstring>

#include "jit/leaves/cipher_instructions.h"
#include "jit/leaves/cipher_vectors.h"
#include "jit/leaves/elements.h"

namespace jkiln::jit::leaf {
namespace {

// Each of OpenSSL's contexts starts with the words of the state, and its block function uses no other member.
template <size_t StateBytes, typename Context>
void takeBlock(void (*transform)(Context*, const uint8_t*), Object* state, Object* bytes, int32_t index) {
  Context context;
  std::memcpy(&context, elementsAt<char>(state, 0), StateBytes);
  transform(&context, elementsAt<uint8_t>(bytes, index));
  std::memcpy(elementsAt<char>(state, 0), &context, StateBytes);
}

// One instruction waits for the last, so several runs go at once. Takes what it can from the front.
template <size_t kBytesEach>
uint32_t crc32cInStreams(uint32_t remainder, std::span<const uint8_t>& bytes) {
  // The product is a bit short, and reducing it as a message multiplies it by x^32.
  constexpr uint32_t kOverOneRun = crc32cPower(8 * kBytesEach - 33);
  for (; bytes.size() >= kCrcStreams * kBytesEach; bytes = bytes.subspan(kCrcStreams * kBytesEach)) {
    std::array<uint32_t, kCrcStreams> remainders = {remainder};
    updateCrc32cStreams(remainders, bytes.data(), kBytesEach);
    remainder = remainders[0];
    for (const uint32_t later : std::span(remainders).subspan(1)) {
      const auto product = static_cast<uint64_t>(carrylessProduct(remainder, kOverOneRun));
      remainder = updateCrc32c(0, std::bit_cast<std::array<uint8_t, sizeof product>>(product)) ^ later;
    }
  }
  return remainder;
}

}  // namespace

int32_t crc32(int32_t checksum, Object* base, int64_t offset, int32_t length) {
  return static_cast<int32_t>(libdeflate_crc32(checksum, addressIn(base, offset), length));
}

int32_t adler32(int32_t checksum, Object* base, int64_t offset, int32_t length) {
  return static_cast<int32_t>(libdeflate_adler32(checksum, addressIn(base, offset), length));
}

int32_t crc32c(int32_t checksum, Object* base, int64_t offset, int32_t length) {
  std::span<const uint8_t> bytes(addressIn(base, offset), length);
  auto remainder = static_cast<uint32_t>(checksum);
  bytes = bytes.subspan(crc32cByVectors(remainder, bytes));
  remainder = crc32cInStreams<4096>(remainder, bytes);
  remainder = crc32cInStreams<256>(remainder, bytes);
  return static_cast<int32_t>(updateCrc32c(remainder, bytes));
}

int32_t crc32OfByte(int32_t checksum, int32_t byte) {
  const auto value = static_cast<uint8_t>(byte);
  return static_cast<int32_t>(libdeflate_crc32(checksum, &value, 1));
}

void md5Block(Object* state, Object* bytes, int32_t index) {
  takeBlock<MD5_DIGEST_LENGTH>(MD5_Transform, state, bytes, index);
}

void sha1Block(Object* state, Object* bytes, int32_t index) {
  takeBlock<SHA_DIGEST_LENGTH>(SHA1_Transform, state, bytes, index);
}

void sha256Block(Object* state, Object* bytes, int32_t index) {
  takeBlock<SHA256_DIGEST_LENGTH>(SHA256_Transform, state, bytes, index);
}

void sha512Block(Object* state, Object* bytes, int32_t index) {
  takeBlock<SHA512_DIGEST_LENGTH>(SHA512_Transform, state, bytes, index);
}

}  // namespace jkiln::jit::leaf
