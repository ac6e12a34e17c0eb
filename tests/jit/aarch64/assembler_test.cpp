#include "jit/quick/aarch64/assembler.h"

#include <random>

#include <gtest/gtest.h>

#include "jit/cache/code_cache.h"
#include "runtime/base/options.h"
#include "tests/jit/disassembler.h"

namespace jkiln::jit::quick::aarch64 {
namespace {

constexpr Size kW = Size::Word;
constexpr Size kX = Size::Doubleword;
constexpr Ordering kAcquire{.acquires = true, .releases = false};
constexpr Ordering kRelease{.acquires = false, .releases = true};
constexpr Ordering kBoth{.acquires = true, .releases = true};

class AssemblerTest : public testing::Test {
 protected:
  // What LLVM's disassembler makes of all that has been written.
  std::string listing() {
    as_.resolveLabels();
    std::string text;
    for (const std::string& line : test::disassemble(buffer_.code().bytes, "--triple=aarch64 --mattr=+lse")) {
      text += line + "\n";
    }
    return text;
  }

  // Calls the code, from `offset`, as a function of one argument.
  uint64_t run(uint64_t argument, uint32_t offset = 0) {
    if (!cache_) {
      as_.resolveLabels();
      cache_ = CodeCache::create(16 * kMiB).value();
      block_ = cache_->allocate(buffer_.size(), 0).value();
      EXPECT_TRUE(cache_->write(block_, buffer_.code(), {}));
    }
    return reinterpret_cast<uint64_t (*)(uint64_t)>(const_cast<uint8_t*>(&block_.code[offset]))(argument);
  }

  void returnConstant(int64_t value) {
    as_.loadImmediate(kX, x(0), value);
    as_.jumpIndirect(kLink);
  }

  // Further than a conditional jump reaches.
  void fillWithTraps() {
    for (size_t bytes = 0; bytes < 3 * kMiB / 2; bytes += sizeof(uint32_t)) {
      if (bytes % kKiB == 0) as_.keepJumpsInReach();
      as_.trap();
    }
  }

  CodeBuffer buffer_;
  Assembler as_{buffer_};
  std::unique_ptr<CodeCache> cache_;
  CodeCache::Block block_;
};

TEST_F(AssemblerTest, Moves) {
  as_.move(kW, x(1), x(28));
  as_.move(kX, v(30), v(2));
  as_.move(kX, v(3), x(17));
  as_.move(kW, x(4), v(31));
  as_.loadImmediate(kW, x(5), -2);
  as_.loadImmediate(kX, x(5), 0x1234'0000'5678);
  as_.loadImmediate(kX, x(5), 0x00ff'00ff'00ff'00ff);
  as_.loadFloatImmediate(kX, v(6), std::bit_cast<uint64_t>(-0.125));
  as_.loadFloatImmediate(kW, v(6), std::bit_cast<uint32_t>(31.0F));
  as_.loadPage(x(7));
  EXPECT_EQ(listing(), R"(mov w1, w28
fmov d30, d2
fmov d3, x17
fmov w4, s31
mov w5, #-2
mov x5, #20014547599360
movk x5, #22136
mov x5, #71777214294589695
fmov d6, #-0.12500000
fmov s6, #31.00000000
adrp x7, #0
)");
  for (const double value : {0.0, 0.1, 32.0, 0.0625}) {
    EXPECT_FALSE(Assembler::takesFloatImmediate(kX, std::bit_cast<uint64_t>(value))) << value;
  }
}

TEST_F(AssemblerTest, Integers) {
  as_.arithmetic(Arithmetic::Add, kX, x(1), x(2), x(3), Shift::Lsr, 9);
  as_.arithmetic(Arithmetic::Subs, kW, kZero, x(2), x(3));
  as_.arithmetic(Arithmetic::Eor, kW, x(1), x(2), x(3));
  as_.arithmeticImmediate(Arithmetic::Add, kW, x(1), x(2), -4095);
  as_.arithmeticImmediate(Arithmetic::Subs, kX, kZero, x(2), -0x5000);
  as_.arithmeticImmediate(Arithmetic::And, kW, x(1), x(2), -8);
  as_.compareWithOwnWord(x(17));
  as_.binary(Binary::Mul, kW, x(1), x(2), x(3));
  as_.binary(Binary::Sdiv, kX, x(1), x(2), x(3));
  as_.binary(Binary::Smulh, kX, x(1), x(2), x(3));
  as_.binary(Binary::Smull, kX, x(1), x(2), x(3));
  as_.multiplySubtract(kW, x(1), x(2), x(3), x(4));
  as_.unary(Unary::Rev, kW, x(1), x(2));
  as_.unary(Unary::Rev, kX, x(1), x(2));
  as_.unary(Unary::Rbit, kX, x(1), x(2));
  as_.unary(Unary::Clz, kW, x(1), x(2));
  as_.shift(Shift::Asr, kX, x(1), x(2), x(3));
  as_.shiftImmediate(Shift::Lsl, kX, x(1), x(2), 63);
  as_.shiftImmediate(Shift::Lsr, kW, x(1), x(2), 5);
  as_.shiftImmediate(Shift::Asr, kW, x(1), x(2), 31);
  as_.bitfield(Bitfield::Sbfm, kX, x(1), x(2), 32);
  as_.bitfield(Bitfield::Ubfm, kW, x(1), x(2), 16);
  as_.bitfield(Bitfield::Bfm, kX, x(1), x(2), 63);
  as_.select(Select::Csel, kX, x(1), x(2), kZero, Flag::Lo);
  as_.select(Select::Csinc, kW, x(1), kZero, kZero, !Flag::Gt);
  as_.select(Select::Csneg, kW, x(1), x(2), x(2), Flag::Ge);
  as_.countOnes(v(31));
  EXPECT_EQ(listing(), R"(add x1, x2, x3, lsr #9
cmp w2, w3
eor w1, w2, w3
sub w1, w2, #4095
cmn x2, #5, lsl #12
and w1, w2, #0xfffffff8
cmp x17, w17, sxtw
mul w1, w2, w3
sdiv x1, x2, x3
smulh x1, x2, x3
smull x1, w2, w3
msub w1, w2, w3, w4
rev w1, w2
rev x1, x2
rbit x1, x2
clz w1, w2
asr x1, x2, x3
lsl x1, x2, #63
lsr w1, w2, #5
asr w1, w2, #31
sxtw x1, w2
uxth w1, w2
bfxil x1, x2, #0, #63
csel x1, x2, xzr, lo
cset w1, gt
cneg w1, w2, lt
cnt v31.8b, v31.8b
addv b31, v31.8b
)");
}

TEST_F(AssemblerTest, Floats) {
  using enum FloatBinary;
  using enum FloatUnary;
  for (const FloatBinary operation : {Fmul, Fdiv, Fadd, Fsub, Fmax, Fmin}) {
    as_.floatBinary(operation, kX, v(1), v(2), v(30));
  }
  for (const FloatUnary operation : {Fabs, Fneg, Fsqrt, FcvtToDouble, Frintn, Frintp, Frintm}) {
    as_.floatUnary(operation, kW, v(1), v(2));
  }
  as_.floatUnary(FcvtToSingle, kX, v(1), v(2));
  as_.floatMultiplyAdd(kX, v(1), v(2), v(3), v(4));
  as_.compareFloats(kW, v(1), v(2));
  as_.select(Select::Csel, kX, v(1), v(2), v(3), Flag::Mi);
  as_.convert(Conversion::Scvtf, kX, kW, v(1), x(2));
  as_.convert(Conversion::Fcvtzs, kW, kX, x(1), v(2));
  EXPECT_EQ(listing(), R"(fmul d1, d2, d30
fdiv d1, d2, d30
fadd d1, d2, d30
fsub d1, d2, d30
fmax d1, d2, d30
fmin d1, d2, d30
fabs s1, s2
fneg s1, s2
fsqrt s1, s2
fcvt d1, s2
frintn s1, s2
frintp s1, s2
frintm s1, s2
fcvt s1, d2
fmadd d1, d2, d3, d4
fcmp s1, s2
fcsel d1, d2, d3, mi
scvtf s1, x2
fcvtzs w1, d2
)");
}

TEST_F(AssemblerTest, Memory) {
  as_.transfer(Transfer::Load, kX, x(1), {kSp, 32760});
  as_.transfer(Transfer::Store, kX, v(1), {kFramePointer, -256});
  as_.transfer(Transfer::Load, kW, v(1), {x(2), 3});
  as_.transfer(Transfer::LoadSigned, Size::Halfword, x(1), {.base = x(2), .index = x(3), .shift = 1});
  as_.transfer(Transfer::Store, Size::Byte, kZero, {.base = x(2), .index = x(3)});
  as_.loadAcquire(Size::Byte, x(1), x(2));
  as_.storeRelease(kX, x(1), x(2));
  as_.loadExclusive(kW, x(1), x(2), kAcquire);
  as_.loadExclusive(kW, x(1), x(2), kRelease);
  as_.storeExclusive(kX, x(30), x(1), x(2), kAcquire);
  as_.storeExclusive(kX, x(30), x(1), x(2), kRelease);
  as_.compareAndSwap(kW, x(1), x(2), x(3), kAcquire);
  as_.compareAndSwap(kX, x(1), x(2), x(3), kRelease);
  as_.update(Update::Ldadd, kX, x(1), x(2), x(3), kBoth);
  as_.update(Update::Swp, kW, x(1), x(2), x(3), kAcquire);
  for (const Barrier barrier : {Barrier::DmbIshld, Barrier::DmbIshst, Barrier::DmbIsh, Barrier::Isb}) {
    as_.barrier(barrier);
  }
  EXPECT_EQ(listing(), R"(ldr x1, [sp, #32760]
stur d1, [x29, #-256]
ldur s1, [x2, #3]
ldrsh w1, [x2, x3, lsl #1]
strb wzr, [x2, x3]
ldarb w1, [x2]
stlr x1, [x2]
ldaxr w1, [x2]
ldxr w1, [x2]
stxr w30, x1, [x2]
stlxr w30, x1, [x2]
casa w1, w2, [x3]
casl x1, x2, [x3]
ldaddal x2, x1, [x3]
swpa w2, w1, [x3]
dmb ishld
dmb ishst
dmb ish
isb
)");
  EXPECT_FALSE(Assembler::takesOffset(kX, 32768));
  EXPECT_FALSE(Assembler::takesOffset(kX, 260));
  EXPECT_FALSE(Assembler::takesOffset(kX, -264));
}

TEST_F(AssemblerTest, FramesAndJumps) {
  const Label start = buffer_.newLabel();
  const Label end = buffer_.newLabel();
  buffer_.bind(start);
  as_.pushFrame();
  as_.setStackBytes(as_.reserveStack(), 0x3010);
  as_.jumpIf(Flag::Hi, start);
  as_.jumpIfZero(Flag::Ne, kX, x(1), end);
  as_.jump(start);
  as_.call(end);
  as_.callIndirect(x(16));
  as_.trap();
  buffer_.bind(end);
  as_.popFrameAndReturn();
  as_.align(8);
  EXPECT_EQ(listing(), R"(stp x29, x30, [sp, #-16]!
mov x29, sp
sub sp, sp, #16
sub sp, sp, #3, lsl #12
b.hi #-16
cbnz x1, #20
b #-24
bl #12
blr x16
udf #0
mov sp, x29
ldp x29, x30, [sp], #16
ret
nop
)");
}

TEST_F(AssemblerTest, LoadsAnyConstant) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::vector<std::tuple<Size, uint64_t, uint32_t>> functions;
  for (int count = 0; count < 4000; ++count) {
    uint64_t value = 0;
    for (int part = 0; part < 4; ++part) {
      value = value << 16U | std::array<uint64_t, 4>{0, 0xffff, 0xff00, random() & 0xffffU}[random() % 4];
    }
    const Size size = count % 2 == 0 ? kW : kX;
    functions.emplace_back(size, value, buffer_.size());
    as_.loadImmediate(size, x(0), static_cast<int64_t>(value));
    as_.jumpIndirect(kLink);
  }
  for (const auto& [size, value, offset] : functions) {
    ASSERT_EQ(run(0, offset), size == kW ? static_cast<uint32_t>(value) : value);
  }
}

TEST_F(AssemblerTest, EncodesEveryMask) {
  std::vector<std::pair<uint64_t, uint32_t>> functions;
  for (unsigned width = 2; width <= 64; width *= 2) {
    for (unsigned ones = 1; ones < width; ++ones) {
      const uint64_t repeated = ((uint64_t{1} << ones) - 1) * (UINT64_MAX / (UINT64_MAX >> (64 - width)));
      for (int rotation = 0; std::cmp_less(rotation, width); ++rotation) {
        functions.emplace_back(std::rotr(repeated, rotation), buffer_.size());
        as_.arithmeticImmediate(Arithmetic::And, kX, x(0), x(0),
                                static_cast<int64_t>(functions.back().first));
        as_.jumpIndirect(kLink);
      }
    }
  }
  for (const auto& [mask, offset] : functions) {
    ASSERT_EQ(run(UINT64_MAX, offset), mask);
  }
  for (const int64_t value : {0, -1, 5, 0x10001}) {
    EXPECT_FALSE(Assembler::takesImmediate(Arithmetic::And, kX, value)) << value;
  }
}

TEST_F(AssemblerTest, ConditionalJumpsReachAcrossALargeMethod) {
  const Label back = buffer_.newLabel();
  const Label far = buffer_.newLabel();
  as_.arithmeticImmediate(Arithmetic::Subs, kX, kZero, x(0), 2);
  as_.jumpIf(Flag::Lo, far);
  returnConstant(10);
  buffer_.bind(back);
  returnConstant(20);
  fillWithTraps();
  buffer_.bind(far);
  as_.jumpIfZero(Flag::Eq, kX, x(0), back);
  returnConstant(30);
  EXPECT_EQ(run(2), 10U);
  EXPECT_EQ(run(0), 20U);
  EXPECT_EQ(run(1), 30U);
}

TEST_F(AssemblerTest, ATableJumpsBothWays) {
  const std::array labels = {buffer_.newLabel(), buffer_.newLabel()};
  buffer_.bind(labels[1]);
  returnConstant(21);
  const uint32_t entry = buffer_.size();
  as_.jumpByTable(x(0), x(16), labels);
  buffer_.bind(labels[0]);
  returnConstant(20);
  EXPECT_EQ(run(0, entry), 20U);
  EXPECT_EQ(run(1, entry), 21U);
}

}  // namespace
}  // namespace jkiln::jit::quick::aarch64
