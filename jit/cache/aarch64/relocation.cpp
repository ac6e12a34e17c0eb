#include "jit/cache/relocation.h"

#include <elf.h>

#include <array>
#include <cstring>
#include <utility>

#include "runtime/base/options.h"
#include "runtime/model/member.h"

// The relocations are those of "ELF for the Arm 64-bit Architecture", section 5.7.
namespace jkiln::jit {
namespace {

constexpr unsigned kInstructionShift = 2;
// ADRP counts in these units, whatever the size of the system's pages.
constexpr unsigned kPageShift = 12;
constexpr uintptr_t kPageMask = (uintptr_t{1} << kPageShift) - 1;

template <typename Field>
bool storeIfFits(uint8_t* field, int64_t value) {
  if (!std::in_range<Field>(value)) return false;
  const auto narrowed = static_cast<Field>(value);
  std::memcpy(field, &narrowed, sizeof narrowed);
  return true;
}

bool fitsSigned(int64_t value, unsigned width) {
  return value >= -(int64_t{1} << (width - 1)) && value < int64_t{1} << (width - 1);
}

// Replaces `width` bits of the instruction, from bit `position` up, by the low bits of `value`.
void insert(uint8_t* field, unsigned position, unsigned width, uint64_t value) {
  const uint32_t mask = ((1U << width) - 1) << position;
  uint32_t instruction = 0;
  std::memcpy(&instruction, field, sizeof instruction);
  instruction = (instruction & ~mask) | (static_cast<uint32_t>(value << position) & mask);
  std::memcpy(field, &instruction, sizeof instruction);
}

// B and BL.
bool setBranch(uint8_t* field, int64_t distance) {
  const int64_t instructions = distance >> kInstructionShift;
  if (!fitsSigned(instructions, 26)) return false;
  insert(field, 0, 26, instructions);
  return true;
}

// ADR and ADRP.
bool setAddress(uint8_t* field, int64_t distance) {
  if (!fitsSigned(distance, 21)) return false;
  insert(field, 29, 2, distance);
  insert(field, 5, 19, distance >> 2);
  return true;
}

// The ADD, load or store after an ADRP. Its offset counts in units of the access's size.
bool setPageOffset(uint8_t* field, uintptr_t value, unsigned sizeShift) {
  if (value % (uintptr_t{1} << sizeShift) != 0) return false;
  insert(field, 10, 12, (value & kPageMask) >> sizeShift);
  return true;
}

// MOVZ and MOVK.
bool setHalfword(uint8_t* field, uintptr_t value, unsigned index) {
  insert(field, 5, 16, value >> (16 * index));
  return true;
}

}  // namespace

// LLVM forms every address with ADRP, which reaches 4 GiB. So the cache lies beside the classes, the methods
// and the card table, which leave it 832 MiB of the lowest 2 GiB.
const CodeLimits kCodeLimits = {.maxBytes = 512 * kMiB, .branchBytes = 128 * kMiB, .highestEnd = 4 * kGiB};

void writeFarJump(uint8_t* to, uintptr_t target) {
  constexpr std::array<uint32_t, 2> kJump = {0x58000050, 0xd61f0200};  // ldr x16, .+8; br x16
  std::memcpy(to, kJump.data(), sizeof kJump);
  std::memcpy(to + sizeof kJump, &target, sizeof target);
}

bool isBranchRelocation(uint32_t type) { return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26; }

bool applyRelocation(uint32_t type, uint8_t* field, uintptr_t place, uintptr_t value) {
  const auto distance = static_cast<int64_t>(value - place);
  switch (type) {
    case R_AARCH64_ABS64: return storeIfFits<int64_t>(field, static_cast<int64_t>(value));
    case R_AARCH64_ABS32: return storeIfFits<uint32_t>(field, static_cast<int64_t>(value));
    case R_AARCH64_PREL64: return storeIfFits<int64_t>(field, distance);
    case R_AARCH64_PREL32: return storeIfFits<int32_t>(field, distance);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: return setBranch(field, distance);
    case R_AARCH64_ADR_PREL_LO21: return setAddress(field, distance);
    case R_AARCH64_ADR_PREL_PG_HI21:
      return setAddress(field, static_cast<int64_t>((value >> kPageShift) - (place >> kPageShift)));
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: return setPageOffset(field, value, 0);
    case R_AARCH64_LDST16_ABS_LO12_NC: return setPageOffset(field, value, 1);
    case R_AARCH64_LDST32_ABS_LO12_NC: return setPageOffset(field, value, 2);
    case R_AARCH64_LDST64_ABS_LO12_NC: return setPageOffset(field, value, 3);
    case R_AARCH64_LDST128_ABS_LO12_NC: return setPageOffset(field, value, 4);
    case R_AARCH64_MOVW_UABS_G0_NC: return setHalfword(field, value, 0);
    case R_AARCH64_MOVW_UABS_G1: return value <= UINT32_MAX && setHalfword(field, value, 1);
    default: return false;
  }
}

// A zero word is UDF, which no version of the architecture will define.
void writeTraps(uint8_t* to, size_t bytes) { std::memset(to, 0, bytes); }

}  // namespace jkiln::jit
