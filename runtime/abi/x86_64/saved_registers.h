#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// Where the preserving entry keeps its caller's registers, by their DWARF numbers.
namespace jkiln::cpu {

// In Transfer::registers.integers: rdi, rsi, rdx, rcx, rbx, r8 to r10, r12 to r15 and rax.
inline constexpr std::array<uint16_t, 13> kSavedIntegers = {5, 4, 1, 2, 3, 8, 9, 10, 12, 13, 14, 15, 0};

// Just below the Transfer: ymm0 to ymm15.
inline constexpr uint16_t kFirstSavedVector = 17;
inline constexpr size_t kSavedVectorCount = 16;
inline constexpr size_t kSavedVectorBytes = 32;

}  // namespace jkiln::cpu
