#pragma once

#include <cstddef>
#include <cstdint>

namespace jkiln {

// A table that many threads write is split into so many, each with a mutex of its own.
inline constexpr unsigned kShardBits = 6;
inline constexpr size_t kShardCount = size_t{1} << kShardBits;

// By Fibonacci hashing, which uses all the bits of the key.
constexpr size_t shardOfKey(uint64_t key) { return key * 0x9E3779B97F4A7C15 >> (64 - kShardBits); }

inline size_t shardOfAddress(const void* address) { return shardOfKey(reinterpret_cast<uintptr_t>(address)); }

}  // namespace jkiln
