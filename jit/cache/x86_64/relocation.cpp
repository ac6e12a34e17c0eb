#include "jit/cache/relocation.h"

#include <elf.h>

#include <array>
#include <cstring>
#include <utility>

#include "runtime/base/options.h"
#include "runtime/model/member.h"

namespace jkiln::jit {
namespace {

template <typename Field>
bool storeIfFits(uint8_t* field, int64_t value) {
  if (!std::in_range<Field>(value)) return false;
  const auto narrowed = static_cast<Field>(value);
  std::memcpy(field, &narrowed, sizeof narrowed);
  return true;
}

}  // namespace

// Code and constants must stay within reach of a 32-bit displacement.
const CodeLimits kCodeLimits = {.maxBytes = kGiB, .branchBytes = 2 * kGiB, .highestEnd = 0};

void writeFarJump(uint8_t* to, uintptr_t target) {
  constexpr std::array<uint8_t, 8> kJump = {0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b};  // jmp *2(%rip); ud2
  std::memcpy(to, kJump.data(), kJump.size());
  std::memcpy(to + kJump.size(), &target, sizeof target);
}

bool isBranchRelocation(uint32_t type) { return type == R_X86_64_PLT32; }

bool applyRelocation(uint32_t type, uint8_t* field, uintptr_t place, uintptr_t value) {
  switch (type) {
    case R_X86_64_64: return storeIfFits<int64_t>(field, static_cast<int64_t>(value));
    case R_X86_64_32: return storeIfFits<uint32_t>(field, static_cast<int64_t>(value));
    case R_X86_64_32S: return storeIfFits<int32_t>(field, static_cast<int64_t>(value));
    case R_X86_64_PC32:
    case R_X86_64_PLT32: return storeIfFits<int32_t>(field, static_cast<int64_t>(value - place));
    default: return false;
  }
}

void writeTraps(uint8_t* to, size_t bytes) {
  constexpr int kInt3 = 0xcc;
  std::memset(to, kInt3, bytes);
}

}  // namespace jkiln::jit
