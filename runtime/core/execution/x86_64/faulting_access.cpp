#include <ucontext.h>

#include <array>
#include <optional>
#include <string_view>

#include "runtime/core/execution/mapped_faults.h"

// Nearly any instruction may have an operand in memory, and to skip one would leave its result outside the
// range that the compiler has counted on. So it is run in a single step, with its address moved to scratch
// memory.
namespace jkiln::cpu {
namespace {

constexpr greg_t kTrapFlag = 0x100;
constexpr size_t kPageBytes = 4096;
// By the number that an instruction gives a register.
constexpr std::array<int, 16> kRegisterIndices = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                                  REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                  REG_R12, REG_R13, REG_R14, REG_R15};

// An access may reach into the page on either side of the one that faults.
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): nothing reads what is written here.
alignas(kPageBytes) std::array<char, 3 * kPageBytes> scratch;

// What comes before an instruction's ModR/M byte.
struct Opcode {
  const uint8_t* end;
  unsigned baseExtension = 0;  // These two are 8 for the upper registers.
  unsigned indexExtension = 0;
  bool hasVectorIndex = false;  // A gather or a scatter.
};

Opcode readVectorOpcode(const uint8_t* prefix, size_t prefixBytes) {
  constexpr unsigned kMap0F38 = 2;
  const uint8_t opcode = prefix[prefixBytes];
  return {.end = prefix + prefixBytes + 1,
          .baseExtension = (prefix[1] & 0x20U) != 0 ? 0U : 8U,
          .indexExtension = (prefix[1] & 0x40U) != 0 ? 0U : 8U,
          .hasVectorIndex =
              (prefix[1] & 7U) == kMap0F38 && ((opcode & 0xfcU) == 0x90 || (opcode & 0xfcU) == 0xa0)};
}

Opcode readOpcode(const uint8_t* next) {
  // Segments, the size of operands, lock and the two repeats.
  while (std::string_view("\x26\x2e\x36\x3e\x66\xf0\xf2\xf3").contains(static_cast<char>(*next))) {
    ++next;
  }
  if (*next == 0xc5) return {.end = next + 3};          // VEX, in two bytes
  if (*next == 0xc4) return readVectorOpcode(next, 3);  // VEX
  if (*next == 0x62) return readVectorOpcode(next, 4);  // EVEX
  const unsigned rex = (*next & 0xf0U) == 0x40 ? *next++ : 0;
  if (*next == 0x0f) next += next[1] == 0x38 || next[1] == 0x3a ? 2 : 1;
  return {.end = next + 1, .baseExtension = (rex & 1U) << 3U, .indexExtension = (rex & 2U) << 2U};
}

struct Operand {
  std::optional<unsigned> base;
  std::optional<unsigned> index;
  unsigned shift = 0;
  const uint8_t* end = nullptr;
};

Operand readOperand(const Opcode& opcode) {
  constexpr unsigned kSibFollows = 4;
  constexpr unsigned kNoIndex = 4;
  constexpr unsigned kNoBase = 5;
  const uint8_t* next = opcode.end;
  const unsigned mode = *next >> 6U;
  unsigned base = *next++ & 7U;
  Operand operand;
  if (base == kSibFollows) {
    const unsigned index = (*next >> 3U & 7U) + opcode.indexExtension;
    if (index != kNoIndex) operand.index = index;
    operand.shift = *next >> 6U;
    base = *next++ & 7U;
  }
  if (mode != 0 || base != kNoBase) operand.base = base + opcode.baseExtension;
  operand.end = next + (mode == 1 ? 1 : mode == 2 || !operand.base ? 4 : 0);
  return operand;
}

greg_t* registersIn(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.gregs; }

}  // namespace

bool passAccess(void* context, uintptr_t address, Detour& detour) {
  greg_t* registers = registersIn(context);
  const Opcode opcode = readOpcode(reinterpret_cast<const uint8_t*>(registers[REG_RIP]));
  const Operand operand = readOperand(opcode);
  if (opcode.hasVectorIndex) {
    // Its lanes are whole ints or longs, so any value will do.
    registers[REG_RIP] = reinterpret_cast<greg_t>(operand.end);
    return true;
  }
  // A second fault of one instruction means that it was misread.
  if (detour.registerIndex >= 0 || operand.base == operand.index) return false;

  const auto distance = static_cast<int64_t>(reinterpret_cast<uintptr_t>(&scratch[kPageBytes]) -
                                             address / kPageBytes * kPageBytes);
  detour.registerIndex = kRegisterIndices[operand.base ? *operand.base : *operand.index];
  detour.original = registers[detour.registerIndex];
  detour.moved = detour.original + (distance >> (operand.base ? 0 : operand.shift));
  scratch.fill(0);
  registers[detour.registerIndex] = static_cast<greg_t>(detour.moved);
  registers[REG_EFL] |= kTrapFlag;
  return true;
}

bool endDetour(void* context, Detour& detour) {
  if (detour.registerIndex < 0) return false;
  greg_t* registers = registersIn(context);
  // Unless the instruction has put its result there.
  greg_t& moved = registers[std::exchange(detour.registerIndex, -1)];
  if (static_cast<uint64_t>(moved) == detour.moved) moved = static_cast<greg_t>(detour.original);
  registers[REG_EFL] &= ~kTrapFlag;
  return true;
}

}  // namespace jkiln::cpu
