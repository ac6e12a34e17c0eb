#pragma once

#include <cstdint>
#include <string_view>

namespace jkiln {

// These are the same in every process and release, for the code store holds them.
uint64_t combineHashes(uint64_t first, uint64_t second);

uint64_t hashText(std::string_view text, uint64_t seed = 0);

}  // namespace jkiln
