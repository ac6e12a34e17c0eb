#include "jit/leaves/ciphers.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "jit/leaves/cipher_instructions.h"
#include "jit/leaves/cipher_vectors.h"
#include "jit/leaves/elements.h"
#include "jit/leaves/lanes.h"
#include "runtime/base/unaligned.h"

namespace jkiln::jit::leaf {
namespace {

// Blocks that do not depend on each other are ciphered together, so that their rounds overlap.
using Batch = std::array<AesBlock, 128>;

// The blocks of a byte array, from an index on.
class Blocks {
 public:
  Blocks(Object* array, int32_t index) : bytes_(elementsAt<uint8_t>(array, index)) {}

  AesBlock get(size_t block) const { return loadUnaligned<AesBlock>(bytes_ + block * sizeof(AesBlock)); }
  void set(size_t block, AesBlock value) const { storeUnaligned(bytes_ + block * sizeof(AesBlock), value); }

  uint8_t* at(size_t block) const { return bytes_ + block * sizeof(AesBlock); }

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
Uint128 reduce(WideProduct product) {
  auto [high, middle, low] = product;
  high ^= middle >> 64U;
  low ^= middle << 64U;
  high = high << 1U | low >> 127U;
  low <<= 1U;

  // `low` holds the terms from x^128 up. What their reduction would shift out is reduced along with them.
  low ^= low << 127U ^ low << 126U ^ low << 121U;
  return high ^ low ^ low >> 1U ^ low >> 2U ^ low >> 7U;
}

Uint128 fieldProduct(Uint128 first, Uint128 second) {
  const Uint128 high = carrylessProduct(highOf(first), highOf(second));
  const Uint128 low = carrylessProduct(lowOf(first), lowOf(second));
  const Uint128 all = carrylessProduct(highOf(first) ^ lowOf(first), highOf(second) ^ lowOf(second));
  return reduce({high, all ^ high ^ low, low});
}

// From the highest down to the first. Each is made of two that are about half as high, so that few wait.
std::array<Uint128, kGhashBatch> powersOf(Uint128 factor) {
  std::array<Uint128, kGhashBatch> powers{};
  const auto power = [&](size_t exponent) -> Uint128& { return powers[kGhashBatch - exponent]; };
  power(1) = factor;
  for (size_t exponent = 2; exponent <= kGhashBatch; ++exponent) {
    power(exponent) = fieldProduct(power(exponent / 2), power(exponent - exponent / 2));
  }
  return powers;
}

// The target may be the second operand, or lie below it.
JKILN_WIDE void combine(uint8_t* target, std::span<const AesBlock> first, const uint8_t* second) {
  using Four = Lanes<uint8_t, 4 * sizeof(AesBlock)>;
  size_t done = 0;
  for (; done + sizeof(Four) <= first.size_bytes(); done += sizeof(Four)) {
    Four left;
    Four right;
    std::memcpy(&left, &first[done / sizeof(AesBlock)], sizeof left);
    std::memcpy(&right, second + done, sizeof right);
    left ^= right;
    std::memcpy(target + done, &left, sizeof left);
  }
  for (; done < first.size_bytes(); done += sizeof(AesBlock)) {
    storeUnaligned(target + done, first[done / sizeof(AesBlock)] ^ loadUnaligned<AesBlock>(second + done));
  }
}

// Big-endian numbers from `first` on.
JKILN_WIDE void fillWithCounts(std::span<AesBlock> blocks, Uint128 first) {
  using Four = Lanes<uint64_t, 8>;
  size_t done = 0;
  if (lowOf(first) <= UINT64_MAX - blocks.size()) {
    const uint64_t high = highOf(first);
    const uint64_t low = lowOf(first);
    for (Four counts = {high, low, high, low + 1, high, low + 2, high, low + 3}; done + 4 <= blocks.size();
         done += 4) {
      Four swapped;
      for (int lane = 0; lane < 8; ++lane) {
        swapped[lane] = __builtin_bswap64(counts[lane]);
      }
      std::memcpy(&blocks[done], &swapped, sizeof swapped);
      counts += Four{0, 4, 0, 4, 0, 4, 0, 4};
    }
  }
  for (; done < blocks.size(); ++done) {
    blocks[done] = blockOf(first + done);
  }
}

AesRun runOf(Object* keys, Blocks in, Blocks out, size_t total) {
  return {.keys = keys->elements<int32_t>(), .source = in.at(0), .target = out.at(0), .blocks = total};
}

template <AesMode kMode>
void cipherEach(Object* keys, Blocks in, Blocks out, int32_t length) {
  constexpr auto kCipher = kMode == AesMode::kEncryptEach ? encryptBlocks : decryptBlocks;
  const size_t total = length / kAesBlockBytes;
  AesBlock noState{};
  size_t done = cipherByVectors(kMode, runOf(keys, in, out, total), noState);
  for (Batch batch; done < total; done += batch.size()) {
    const size_t count = std::min(batch.size(), total - done);
    std::memcpy(batch.data(), in.at(done), count * sizeof(AesBlock));
    kCipher(keys->elements<int32_t>(), {batch.data(), count});
    std::memcpy(out.at(done), batch.data(), count * sizeof(AesBlock));
  }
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
  size_t done = cipherByVectors(AesMode::kDecryptChained, runOf(keys, in, out, total), previous);
  for (Batch batch; done < total; done += batch.size()) {
    const size_t count = std::min(batch.size(), total - done);
    std::memcpy(batch.data(), in.at(done), count * sizeof(AesBlock));
    decryptBlocks(keys->elements<int32_t>(), {batch.data(), count});
    // The target may be the source, so nothing is written there until all has been read.
    batch[0] ^= std::exchange(previous, in.get(done + count - 1));
    combine(reinterpret_cast<uint8_t*>(&batch[1]), std::span(batch).subspan(1, count - 1), in.at(done));
    std::memcpy(out.at(done), batch.data(), count * sizeof(AesBlock));
  }
  Blocks(chain, 0).set(0, previous);
}

void aesEncryptEach(Object* keys, Object* /*unused*/, Object* source, int32_t sourceIndex, Object* target,
                    int32_t targetIndex, int32_t length) {
  cipherEach<AesMode::kEncryptEach>(keys, Blocks(source, sourceIndex), Blocks(target, targetIndex), length);
}

void aesDecryptEach(Object* keys, Object* /*unused*/, Object* source, int32_t sourceIndex, Object* target,
                    int32_t targetIndex, int32_t length) {
  cipherEach<AesMode::kDecryptEach>(keys, Blocks(source, sourceIndex), Blocks(target, targetIndex), length);
}

void aesCounterMode(Object* keys, Object* counter, Object* source, int32_t sourceIndex, Object* target,
                    int32_t targetIndex, int32_t length) {
  const Blocks in(source, sourceIndex);
  const Blocks out(target, targetIndex);
  const size_t total = length / kAesBlockBytes;
  AesBlock first = Blocks(counter, 0).get(0);
  size_t done = cipherByVectors(AesMode::kCounter, runOf(keys, in, out, total), first);
  Uint128 next = bigEndianOf(first);
  for (Batch batch; done < total; done += batch.size()) {
    const size_t count = std::min(batch.size(), total - done);
    fillWithCounts({batch.data(), count}, next);
    next += count;
    encryptBlocks(keys->elements<int32_t>(), {batch.data(), count});
    combine(out.at(done), {batch.data(), count}, in.at(done));
  }
  Blocks(counter, 0).set(0, blockOf(next));
}

void ghashBlocks(Object* bytes, int32_t index, int32_t count, Object* state, Object* subkey) {
  const Blocks in(bytes, index);
  const std::span<uint64_t> words = state->elements<uint64_t>();
  const Uint128 factor = join(subkey->elements<uint64_t>()[0], subkey->elements<uint64_t>()[1]);
  Uint128 hash = join(words[0], words[1]);
  const auto total = static_cast<size_t>(count);
  size_t block = ghashByVectors(hash, factor, in.at(0), total);
  // The powers cost as much as one batch does without them.
  if (total - block >= 2 * kGhashBatch) {
    const std::array<Uint128, kGhashBatch> powers = powersOf(factor);
    for (; block + kGhashBatch <= total; block += kGhashBatch) {
      hash = fieldProduct(hash, powers.front()) ^ reduce(sumOfProducts(in.at(block), powers));
    }
  }
  for (; block < total; ++block) {
    hash = fieldProduct(hash ^ bigEndianOf(in.get(block)), factor);
  }
  words[0] = highOf(hash);
  words[1] = lowOf(hash);
}

}  // namespace jkiln::jit::leaf
