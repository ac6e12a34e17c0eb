#include "jit/leaves/ciphers.h"

#include <algorithm>
#include <array>
#include <bit>

#include "jit/leaves/cipher_instructions.h"
#include "jit/leaves/elements.h"
#include "runtime/base/unaligned.h"

namespace jkiln::jit::leaf {
namespace {

// Blocks that do not depend on each other are ciphered together, so that their rounds overlap.
using Batch = std::array<AesBlock, 16>;

// The blocks of a byte array, from an index on.
class Blocks {
 public:
  Blocks(Object* array, int32_t index) : bytes_(elementsAt<uint8_t>(array, index)) {}

  AesBlock get(size_t block) const { return loadUnaligned<AesBlock>(bytes_ + block * sizeof(AesBlock)); }
  void set(size_t block, AesBlock value) const { storeUnaligned(bytes_ + block * sizeof(AesBlock), value); }

 private:
  uint8_t* bytes_;
};

uint64_t highOf(Uint128 value) { return static_cast<uint64_t>(value >> 64U); }
uint64_t lowOf(Uint128 value) { return static_cast<uint64_t>(value); }
Uint128 join(uint64_t high, uint64_t low) { return Uint128{high} << 64U | low; }

Uint128 bigEndianOf(AesBlock block) { return std::byteswap(std::bit_cast<Uint128>(block)); }
AesBlock blockOf(Uint128 number) { return std::bit_cast<AesBlock>(std::byteswap(number)); }

// In GHASH's field, modulo x^128 + x^7 + x^2 + x + 1. Its highest bit is the coefficient of x^0, so a shift
// to the right multiplies by x, and a product comes out one bit too low.
Uint128 fieldProduct(Uint128 first, Uint128 second) {
  Uint128 high = carrylessProduct(highOf(first), highOf(second));
  Uint128 low = carrylessProduct(lowOf(first), lowOf(second));
  const Uint128 middle =
      carrylessProduct(highOf(first) ^ lowOf(first), highOf(second) ^ lowOf(second)) ^ high ^ low;
  high ^= middle >> 64U;
  low ^= middle << 64U;
  high = high << 1U | low >> 127U;
  low <<= 1U;

  // `low` holds the terms from x^128 up. What their reduction would shift out is reduced along with them.
  low ^= low << 127U ^ low << 126U ^ low << 121U;
  return high ^ low ^ low >> 1U ^ low >> 2U ^ low >> 7U;
}

}  // namespace

void aesEncrypt(Object* keys, Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex) {
  AesBlock block = Blocks(source, sourceIndex).get(0);
  encryptBlocks(keys->elements<int32_t>(), {&block, 1});
  Blocks(target, targetIndex).set(0, block);
}

void aesDecrypt(Object* keys, Object* source, int32_t sourceIndex, Object* target, int32_t targetIndex) {
  AesBlock block = Blocks(source, sourceIndex).get(0);
  decryptBlocks(keys->elements<int32_t>(), {&block, 1});
  Blocks(target, targetIndex).set(0, block);
}

void aesEncryptChained(Object* keys, Object* chain, Object* source, int32_t sourceIndex, Object* target,
                       int32_t targetIndex, int32_t length) {
  const Blocks in(source, sourceIndex);
  const Blocks out(target, targetIndex);
  AesBlock previous = Blocks(chain, 0).get(0);
  for (int32_t block = 0; block < length / kAesBlockBytes; ++block) {
    previous ^= in.get(block);
    encryptBlocks(keys->elements<int32_t>(), {&previous, 1});
    out.set(block, previous);
  }
  Blocks(chain, 0).set(0, previous);
}

void aesDecryptChained(Object* keys, Object* chain, Object* source, int32_t sourceIndex, Object* target,
                       int32_t targetIndex, int32_t length) {
  const Blocks in(source, sourceIndex);
  const Blocks out(target, targetIndex);
  const size_t total = length / kAesBlockBytes;
  AesBlock previous = Blocks(chain, 0).get(0);
  Batch batch;
  for (size_t done = 0; done < total; done += batch.size()) {
    const size_t count = std::min(batch.size(), total - done);
    for (size_t block = 0; block < count; ++block) {
      batch[block] = in.get(done + block);
    }
    decryptBlocks(keys->elements<int32_t>(), {batch.data(), count});
    for (size_t block = 0; block < count; ++block) {
      out.set(done + block, batch[block] ^ std::exchange(previous, in.get(done + block)));
    }
  }
  Blocks(chain, 0).set(0, previous);
}

void aesCounterMode(Object* keys, Object* counter, Object* source, int32_t sourceIndex, Object* target,
                    int32_t targetIndex, int32_t length) {
  const Blocks in(source, sourceIndex);
  const Blocks out(target, targetIndex);
  const size_t total = length / kAesBlockBytes;
  Uint128 next = bigEndianOf(Blocks(counter, 0).get(0));
  Batch batch;
  for (size_t done = 0; done < total; done += batch.size()) {
    const size_t count = std::min(batch.size(), total - done);
    for (size_t block = 0; block < count; ++block) {
      batch[block] = blockOf(next++);
    }
    encryptBlocks(keys->elements<int32_t>(), {batch.data(), count});
    for (size_t block = 0; block < count; ++block) {
      out.set(done + block, batch[block] ^ in.get(done + block));
    }
  }
  Blocks(counter, 0).set(0, blockOf(next));
}

void ghashBlocks(Object* bytes, int32_t index, int32_t count, Object* state, Object* subkey) {
  const Blocks in(bytes, index);
  const std::span<uint64_t> words = state->elements<uint64_t>();
  const Uint128 factor = join(subkey->elements<uint64_t>()[0], subkey->elements<uint64_t>()[1]);
  Uint128 hash = join(words[0], words[1]);
  for (int32_t block = 0; block < count; ++block) {
    hash = fieldProduct(hash ^ bigEndianOf(in.get(block)), factor);
  }
  words[0] = highOf(hash);
  words[1] = lowOf(hash);
}

}  // namespace jkiln::jit::leaf
