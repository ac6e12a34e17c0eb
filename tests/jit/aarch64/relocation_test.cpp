#include "jit/cache/relocation.h"

#include <elf.h>

#include <optional>

#include <gtest/gtest.h>

// The expected words are those of llvm-mc.
namespace jkiln::jit {
namespace {

constexpr uintptr_t kPlace = 0x2'0000'0ff0;
constexpr uint32_t kCall = 0x94000000;  // bl
constexpr uint32_t kPage = 0x90000003;  // adrp x3

std::optional<uint32_t> relocated(uint32_t instruction, uint32_t type, uintptr_t value) {
  if (!applyRelocation(type, reinterpret_cast<uint8_t*>(&instruction), kPlace, value)) return std::nullopt;
  return instruction;
}

TEST(Relocation, ACallReaches128MiBEachWay) {
  EXPECT_EQ(relocated(kCall, R_AARCH64_CALL26, kPlace + 0x7fffffc), 0x95ffffffU);
  EXPECT_EQ(relocated(kCall, R_AARCH64_CALL26, kPlace - 0x8000000), 0x96000000U);
  EXPECT_FALSE(relocated(kCall, R_AARCH64_CALL26, kPlace + 0x8000000));
  EXPECT_FALSE(relocated(kCall, R_AARCH64_CALL26, kPlace - 0x8000004));
}

TEST(Relocation, APageIsCountedFromThatOfTheInstruction) {
  EXPECT_EQ(relocated(kPage, R_AARCH64_ADR_PREL_PG_HI21, 0x2'0000'0000), kPage);
  EXPECT_EQ(relocated(kPage, R_AARCH64_ADR_PREL_PG_HI21, 0x2'ffff'ffff), 0xf07fffe3U);
  EXPECT_EQ(relocated(kPage, R_AARCH64_ADR_PREL_PG_HI21, 0x1'ffff'b008), 0xf0ffffc3U);
  EXPECT_FALSE(relocated(kPage, R_AARCH64_ADR_PREL_PG_HI21, 0x3'0000'0000));
  EXPECT_FALSE(relocated(kPage, R_AARCH64_ADR_PREL_PG_HI21, 0xffff'ffff));
  EXPECT_EQ(relocated(0x10000003, R_AARCH64_ADR_PREL_LO21, kPlace - 3), 0x30ffffe3U);  // adr x3
}

TEST(Relocation, AnOffsetInAPageIsScaledByTheAccess) {
  EXPECT_EQ(relocated(0x91000041, R_AARCH64_ADD_ABS_LO12_NC, 0x7abc), 0x912af041U);      // add x1, x2
  EXPECT_EQ(relocated(0x79400041, R_AARCH64_LDST16_ABS_LO12_NC, 0x7abc), 0x79557841U);   // ldrh w1, [x2]
  EXPECT_EQ(relocated(0xb9400041, R_AARCH64_LDST32_ABS_LO12_NC, 0x7abc), 0xb94abc41U);   // ldr w1, [x2]
  EXPECT_EQ(relocated(0xf9400041, R_AARCH64_LDST64_ABS_LO12_NC, 0x7ab8), 0xf9455c41U);   // ldr x1, [x2]
  EXPECT_EQ(relocated(0x3dc00041, R_AARCH64_LDST128_ABS_LO12_NC, 0x7ab0), 0x3dc2ac41U);  // ldr q1, [x2]
  EXPECT_FALSE(relocated(0xf9400041, R_AARCH64_LDST64_ABS_LO12_NC, 0x7abc));
}

TEST(Relocation, TwoMovesHold32Bits) {
  EXPECT_EQ(relocated(0x52a00001, R_AARCH64_MOVW_UABS_G1, 0x12345678), 0x52a24681U);     // movz w1, lsl 16
  EXPECT_EQ(relocated(0x72800001, R_AARCH64_MOVW_UABS_G0_NC, 0x12345678), 0x728acf01U);  // movk w1
  EXPECT_FALSE(relocated(0x52a00001, R_AARCH64_MOVW_UABS_G1, 0x1'0000'0000));
}

TEST(Relocation, AnUnknownTypeIsRefused) { EXPECT_FALSE(relocated(kPage, R_AARCH64_ADR_GOT_PAGE, kPlace)); }

}  // namespace
}  // namespace jkiln::jit
