#include <ucontext.h>

#include <algorithm>

#include <gtest/gtest.h>

#include "runtime/core/execution/mapped_faults.h"

namespace jkiln::cpu {
namespace {

constexpr uint64_t kBefore = 1000;

struct Instruction {
  const char* text;
  uint32_t word;
  uint64_t x0;  // Afterwards. The base is x1.
  uint64_t x1;
  uint64_t x2;
};

TEST(FaultingAccess, ALoadGivesZeroAndABaseMovesOn) {
  const Instruction instructions[] = {
      {"ldrb w0, [x1, x2]", 0x38626820, 0, kBefore, kBefore},
      {"ldrsw x0, [x1], #4", 0xb8804420, 0, kBefore + 4, kBefore},
      {"str x0, [x1, #-8]!", 0xf81f8c20, kBefore, kBefore - 8, kBefore},
      {"ldr q0, [x1], #16", 0x3cc10420, kBefore, kBefore + 16, kBefore},
      {"ldp x0, x2, [x1], #16", 0xa8c10820, 0, kBefore + 16, 0},
      {"stp q0, q2, [x1], #32", 0xac810820, kBefore, kBefore + 32, kBefore},
      {"ldar w0, [x1]", 0x88dffc20, 0, kBefore, kBefore},
      {"stlxr w2, x0, [x1]", 0xc802fc20, kBefore, kBefore, 0},
      {"ldaddal w2, w0, [x1]", 0xb8e20020, 0, kBefore, kBefore},
      {"ld2 {v0.4s, v1.4s}, [x1], #32", 0x4cdf8820, kBefore, kBefore + 32, kBefore},
      {"ld1 {v0.s}[1], [x1], #4", 0x0ddf9020, kBefore, kBefore + 4, kBefore},
      {"ld1r {v0.8h}, [x1], x2", 0x4dc2c420, kBefore, 2 * kBefore, kBefore},
  };
  for (const Instruction& instruction : instructions) {
    ucontext_t context{};
    mcontext_t& registers = context.uc_mcontext;
    std::ranges::fill(registers.regs, kBefore);
    registers.pc = reinterpret_cast<uintptr_t>(&instruction.word);
    Detour detour;
    ASSERT_TRUE(passAccess(&context, 0, detour));
    EXPECT_EQ(registers.regs[0], instruction.x0) << instruction.text;
    EXPECT_EQ(registers.regs[1], instruction.x1) << instruction.text;
    EXPECT_EQ(registers.regs[2], instruction.x2) << instruction.text;
    EXPECT_EQ(registers.pc, reinterpret_cast<uintptr_t>(&instruction.word + 1));
  }
}

}  // namespace
}  // namespace jkiln::cpu
