#include <ucontext.h>

#include <vector>

#include <gtest/gtest.h>

#include "runtime/core/execution/mapped_faults.h"

namespace jkiln::cpu {
namespace {

constexpr uintptr_t kAddress = 0x7f00'1234'5678;

struct Instruction {
  const char* text;
  std::vector<uint8_t> bytes;
  int movedRegister;
};

TEST(FaultingAccess, OnlyTheRegisterOfTheAddressMovesAndComesBack) {
  const Instruction instructions[] = {
      {"movzbl (%rcx), %eax", {0x0f, 0xb6, 0x01}, REG_RCX},
      {"movw %ax, 8(%r13,%rdx,2)", {0x66, 0x41, 0x89, 0x44, 0x55, 0x08}, REG_R13},
      {"lock xaddq %rax, (%r12)", {0xf0, 0x49, 0x0f, 0xc1, 0x04, 0x24}, REG_R12},
      {"movl 16(,%r9,4), %eax", {0x42, 0x8b, 0x04, 0x8d, 0x10, 0, 0, 0}, REG_R9},
      {"movbel (%rsi), %eax", {0x0f, 0x38, 0xf0, 0x06}, REG_RSI},
      {"vmovdqu (%rdi), %ymm0", {0xc5, 0xfe, 0x6f, 0x07}, REG_RDI},
      {"vpmovsxbd (%r8,%rax), %ymm1", {0xc4, 0xc2, 0x7d, 0x21, 0x0c, 0x00}, REG_R8},
      {"vmovdqu64 %zmm0, 64(%r10)", {0x62, 0xd1, 0xfe, 0x48, 0x7f, 0x42, 0x01}, REG_R10},
  };
  for (const auto& [text, bytes, movedRegister] : instructions) {
    ucontext_t context{};
    greg_t* registers = context.uc_mcontext.gregs;
    registers[REG_RIP] = reinterpret_cast<greg_t>(bytes.data());
    Detour detour;
    ASSERT_TRUE(passAccess(&context, kAddress, detour)) << text;
    for (int index = REG_R8; index < REG_RIP; ++index) {
      EXPECT_EQ(registers[index] != 0, index == movedRegister) << text;
    }
    ASSERT_TRUE(endDetour(&context, detour)) << text;
    EXPECT_EQ(registers[movedRegister] | registers[REG_EFL], 0) << text;
    EXPECT_FALSE(endDetour(&context, detour)) << text;
  }
}

TEST(FaultingAccess, AGatherIsSkipped) {
  // vpgatherdd %ymm2, 4(%rax,%ymm1,4), %ymm0
  const std::vector<uint8_t> bytes = {0xc4, 0xe2, 0x6d, 0x90, 0x44, 0x88, 0x04};
  ucontext_t context{};
  context.uc_mcontext.gregs[REG_RIP] = reinterpret_cast<greg_t>(bytes.data());
  Detour detour;
  ASSERT_TRUE(passAccess(&context, kAddress, detour));
  EXPECT_EQ(context.uc_mcontext.gregs[REG_RIP], reinterpret_cast<greg_t>(bytes.data() + bytes.size()));
}

}  // namespace
}  // namespace jkiln::cpu
