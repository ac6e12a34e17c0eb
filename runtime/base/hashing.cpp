#include "runtime/base/hashing.h"

#include <xxhash.h>

namespace jkiln {

uint64_t combineHashes(uint64_t first, uint64_t second) {
  return XXH3_64bits_withSeed(&second, sizeof second, first);
}

uint64_t hashText(std::string_view text, uint64_t seed) {
  return combineHashes(seed, XXH3_64bits(text.data(), text.size()));
}

}  // namespace jkiln
