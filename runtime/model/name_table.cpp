#include "runtime/model/name_table.h"

#include <xxhash.h>

namespace jkiln {

uint32_t hashName(std::string_view name, uint32_t seed) {
  return static_cast<uint32_t>(XXH3_64bits_withSeed(name.data(), name.size(), seed));
}

}  // namespace jkiln
