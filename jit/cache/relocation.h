#pragma once

#include <cstddef>
#include <cstdint>

// What placing code needs of the CPU.
namespace jkiln::jit {

struct CodeLimits {
  size_t maxBytes;       // Of code in one cache.
  size_t branchBytes;    // How far back a call reaches.
  uintptr_t highestEnd;  // The cache must lie below this address; zero if anywhere will do.
};
extern const CodeLimits kCodeLimits;

// A jump that reaches any address.
inline constexpr size_t kFarJumpBytes = 16;
void writeFarJump(uint8_t* to, uintptr_t target);

// Whether the relocation is of a call or jump, which may go through a far jump instead.
bool isBranchRelocation(uint32_t type);

// Makes the field that is written at `field`, and will run at `place`, refer to `value`. False if the type is
// unknown or the value is out of its reach.
[[nodiscard]] bool applyRelocation(uint32_t type, uint8_t* field, uintptr_t place, uintptr_t value);

// Fills memory with instructions that trap.
void writeTraps(uint8_t* to, size_t bytes);

}  // namespace jkiln::jit
