#include "jit/quick/x86_64/assembler.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/jit/disassembler.h"

// LLVM's disassembler must read back what each call was meant to write.
namespace jkiln::jit::quick::x86_64 {
namespace {

constexpr Size kByte = Size::Byte, kWord = Size::Word, kDword = Size::Dword, kQword = Size::Qword;

std::string nameOf(Register reg, Size size) {
  constexpr std::array kStems = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
  const size_t width = std::to_underlying(size);
  if (reg >= kR8) return fmt::format("r{}{}", reg, std::array{"b", "w", "d", ""}[width]);
  if (size == kByte) return std::string(kStems[reg], reg < kRsp ? 1 : 2) + "l";
  return std::string(std::array{"", "", "e", "r"}[width]) + kStems[reg];
}

class X86Assembler : public testing::Test {
 protected:
  void is(std::string text) { expected_.push_back(std::move(text)); }

  void TearDown() override {
    as.resolveLabels();
    const std::vector<std::string> lines =
        test::disassemble(buffer.code().bytes, "--triple=x86_64 --output-asm-variant=1");
    for (size_t index = 0; index < std::min(lines.size(), expected_.size()); ++index) {
      EXPECT_EQ(lines[index], expected_[index]);
    }
    EXPECT_EQ(lines.size(), expected_.size());
  }

  CodeBuffer buffer;
  Assembler as{buffer};

 private:
  std::vector<std::string> expected_;
};

TEST_F(X86Assembler, EveryPairOfRegisters) {
  for (const Register first : RegisterSet::range(kRax, kR15)) {
    for (const Register second : RegisterSet::range(kRax, kR15)) {
      for (const Size size : {kWord, kDword, kQword}) {
        as.load(size, first, second);
        is(fmt::format("mov {}, {}", nameOf(first, size), nameOf(second, size)));
      }
      as.extend(Extension::SignByte, first, second);
      is(fmt::format("movsx {}, {}", nameOf(first, kDword), nameOf(second, kByte)));
      as.shift(Shift::Left, kQword, first, second, first);
      is(fmt::format("shlx {0}, {1}, {0}", nameOf(first, kQword), nameOf(second, kQword)));
      as.scalar(Scalar::Sub, kQword, xmm(first), xmm(second), xmm(15 - second));
      is(fmt::format("vsubsd xmm{}, xmm{}, xmm{}", first, second, 15 - second));
    }
    as.store(kByte, Operand::at(kRax), first);
    is(fmt::format("mov byte ptr [rax], {}", nameOf(first, kByte)));
    as.setIf(Flag::Less, first);
    is(fmt::format("setl {}", nameOf(first, kByte)));
    as.push(first);
    is(fmt::format("push {}", nameOf(first, kQword)));
  }
}

TEST_F(X86Assembler, EveryFormOfAddress) {
  const RegisterSet all = RegisterSet::range(kRax, kR15);
  for (const Register base : all) {
    for (const auto& [offset, text] :
         {std::pair(0, ""), {127, " + 127"}, {-128, " - 128"}, {128, " + 128"}}) {
      as.load(kDword, kR9, Operand::at(base, offset));
      is(fmt::format("mov r9d, dword ptr [{}{}]", nameOf(base, kQword), text));
      for (const Register index : all - RegisterSet{kRsp}) {
        const auto shift = static_cast<uint8_t>(index % 4);
        const std::string address =
            fmt::format("[{} + {}{}{}]", nameOf(base, kQword), std::array{"", "2*", "4*", "8*"}[shift],
                        nameOf(index, kQword), text);
        as.store(kQword, Operand::at(base, offset, index, shift), kRcx);
        is(fmt::format("mov qword ptr {}, rcx", address));
        as.loadFloat(kDword, xmm(1), Operand::at(base, offset, index, shift));
        is(fmt::format("vmovss xmm1, dword ptr {}", address));
      }
    }
  }
}

TEST_F(X86Assembler, Immediates) {
  as.loadImmediate(kR9, UINT32_MAX), is("mov r9d, 4294967295");
  as.loadImmediate(kRax, -1), is("mov rax, -1");
  as.loadImmediate(kR15, int64_t{1} << 32U), is("movabs r15, 4294967296");
  as.storeImmediate(kByte, Operand::at(kR10), 1), is("mov byte ptr [r10], 1");
  as.storeImmediate(kWord, Operand::at(kR10), 300), is("mov word ptr [r10], 300");
  as.storeImmediate(kQword, Operand::at(kRbp, -8), -2), is("mov qword ptr [rbp - 8], -2");
  as.arithmeticImmediate(Arithmetic::Add, kDword, kRsi, 127), is("add esi, 127");
  as.arithmeticImmediate(Arithmetic::Cmp, kQword, kR8, 128), is("cmp r8, 128");
  as.multiplyImmediate(kDword, kRax, kR9, -3), is("imul eax, r9d, -3");
  as.multiplyImmediate(kQword, kR9, kRax, 1000), is("imul r9, rax, 1000");
  as.shiftImmediate(Shift::Left, kQword, kR11, 3), is("shl r11, 3");
  as.shiftImmediate(Shift::RightLogical, kDword, kRdx, 9), is("shr edx, 9");
  as.shiftImmediate(Shift::RightArithmetic, kQword, kRdx, 63), is("sar rdx, 63");
  as.rotateRight(kQword, kR10, kRbx, 3), is("rorx r10, rbx, 3");
}

TEST_F(X86Assembler, Integers) {
  const Operand memory = Operand::at(kR13, 4);
  as.arithmetic(Arithmetic::Add, kQword, kRax, kR8), is("add rax, r8");
  as.arithmetic(Arithmetic::Or, kDword, kRax, memory), is("or eax, dword ptr [r13 + 4]");
  as.arithmetic(Arithmetic::And, kDword, kR8, kRax), is("and r8d, eax");
  as.arithmetic(Arithmetic::Sub, kDword, kRcx, kRdx), is("sub ecx, edx");
  as.arithmetic(Arithmetic::Xor, kDword, kRcx, kRdx), is("xor ecx, edx");
  as.arithmetic(Arithmetic::Cmp, kDword, kRcx, kRdx), is("cmp ecx, edx");
  as.test(kQword, kRcx, kR9), is("test rcx, r9");
  as.unary(Unary::Not, kDword, kRsi), is("not esi");
  as.unary(Unary::Neg, kQword, kR14), is("neg r14");
  as.unary(Unary::MultiplyWide, kQword, kRcx), is("imul rcx");
  as.unary(Unary::Divide, kDword, memory), is("idiv dword ptr [r13 + 4]");
  as.multiply(kQword, kRdi, kR9), is("imul rdi, r9");
  as.signExtendRaxIntoRdx(kDword), is("cdq");
  as.signExtendRaxIntoRdx(kQword), is("cqo");
  as.shift(Shift::RightLogical, kDword, kRax, memory, kR9), is("shrx eax, dword ptr [r13 + 4], r9d");
  as.shift(Shift::RightArithmetic, kDword, kRax, kRcx, kRdx), is("sarx eax, ecx, edx");
  as.count(Count::Ones, kQword, kR8, kRax), is("popcnt r8, rax");
  as.count(Count::LeadingZeros, kDword, kRax, kR8), is("lzcnt eax, r8d");
  as.count(Count::TrailingZeros, kDword, kRax, kRcx), is("tzcnt eax, ecx");
  as.swapBytes(kQword, kR9), is("bswap r9");
  as.extend(Extension::ZeroByte, kRax, memory), is("movzx eax, byte ptr [r13 + 4]");
  as.extend(Extension::ZeroWord, kRax, kRsi), is("movzx eax, si");
  as.extend(Extension::SignWord, kRax, memory), is("movsx eax, word ptr [r13 + 4]");
  as.signExtendDword(kRax, kR9), is("movsxd rax, r9d");
  as.loadAddress(kDword, kRax, memory), is("lea eax, [r13 + 4]");
  as.moveIf(Flag::Above, kQword, kRax, kR9), is("cmova rax, r9");
  as.exchange(kByte, memory, kRsi), is("xchg byte ptr [r13 + 4], sil");
  as.exchange(kQword, memory, kR10), is("xchg qword ptr [r13 + 4], r10");
  as.exchangeAndAdd(kDword, memory, kRcx), is("xadd dword ptr [r13 + 4], ecx");
  as.compareAndExchange(kQword, memory, kRcx), is("cmpxchg qword ptr [r13 + 4], rcx");
}

TEST_F(X86Assembler, Floats) {
  as.moveFloat(xmm(9), xmm(1)), is("vmovaps xmm9, xmm1");
  as.storeFloat(kQword, Operand::at(kRsp), xmm(15)), is("vmovsd qword ptr [rsp], xmm15");
  as.moveToFloat(kQword, xmm(1), kR10), is("vmovq xmm1, r10");
  as.moveFromFloat(kDword, kRax, xmm(12)), is("vmovd eax, xmm12");
  as.scalar(Scalar::Sqrt, kDword, xmm(0), xmm(1), xmm(2)), is("vsqrtss xmm0, xmm1, xmm2");
  as.scalar(Scalar::Add, kDword, xmm(0), xmm(1), xmm(2)), is("vaddss xmm0, xmm1, xmm2");
  as.scalar(Scalar::Mul, kQword, xmm(0), xmm(1), xmm(2)), is("vmulsd xmm0, xmm1, xmm2");
  as.scalar(Scalar::Div, kQword, xmm(0), xmm(1), xmm(2)), is("vdivsd xmm0, xmm1, xmm2");
  as.scalar(Scalar::Min, kQword, xmm(0), xmm(1), xmm(2)), is("vminsd xmm0, xmm1, xmm2");
  as.scalar(Scalar::Max, kQword, xmm(0), xmm(1), xmm(2)), is("vmaxsd xmm0, xmm1, xmm2");
  as.scalar(Scalar::ToOtherSize, kQword, xmm(0), xmm(1), xmm(2)), is("vcvtsd2ss xmm0, xmm1, xmm2");
  as.bitwise(Bitwise::And, xmm(0), xmm(1), Operand::relativeToCode()),
      is("vandps xmm0, xmm1, xmmword ptr [rip]");
  as.bitwise(Bitwise::Or, xmm(0), xmm(1), xmm(2)), is("vorps xmm0, xmm1, xmm2");
  as.bitwise(Bitwise::Xor, xmm(0), xmm(1), xmm(2)), is("vxorps xmm0, xmm1, xmm2");
  as.round(Rounding::Down, kQword, xmm(3), xmm(10)), is("vroundsd xmm3, xmm10, xmm10, 9");
  as.round(Rounding::Up, kDword, xmm(3), xmm(10)), is("vroundss xmm3, xmm10, xmm10, 10");
  as.multiplyAdd(kQword, xmm(0), xmm(1), xmm(2)), is("vfmadd231sd xmm0, xmm1, xmm2");
  as.multiplyAdd(kDword, xmm(0), xmm(1), xmm(2)), is("vfmadd231ss xmm0, xmm1, xmm2");
  as.compareFloats(kQword, xmm(8), xmm(1)), is("vucomisd xmm8, xmm1");
  as.compareFloats(kDword, xmm(1), xmm(8)), is("vucomiss xmm1, xmm8");
  as.maskIfEqual(kQword, xmm(15), xmm(1), xmm(2)), is("vcmpeqsd xmm15, xmm1, xmm2");
  as.integerToFloat(kDword, kQword, xmm(4), kR9), is("vcvtsi2ss xmm4, xmm4, r9");
  as.truncateFloat(kDword, kQword, kR9, xmm(4)), is("vcvttsd2si r9d, xmm4");
}

// A distance counts from the end of its instruction.
TEST_F(X86Assembler, Jumps) {
  const Label start = buffer.newLabel();
  const Label end = buffer.newLabel();
  buffer.bind(start);
  as.jumpIf(Flag::NotEqual, start), is("jne -2");
  as.jump(start), is("jmp -4");
  const uint32_t skip = as.skipIf(Flag::Parity);
  is("jp 2");
  as.trap(), is("ud2");
  as.land(skip);
  as.align(16), is("nop dword ptr [rax + rax]");
  while (buffer.size() < 126) {
    as.pause(), is("pause");
  }
  as.jump(start), is("jmp -128");
  as.jump(start), is("jmp -133");
  as.jumpIf(Flag::Overflow, end), is("jo 5");
  as.call(end), is("call 0");
  buffer.bind(end);
  as.callIndirect(Operand::at(kR13)), is("call qword ptr [r13]");
  as.jumpIndirect(kR10), is("jmp r10");
  as.pop(kR10), is("pop r10");
  as.leaveAndReturn(), is("leave"), is("ret");
}

}  // namespace
}  // namespace jkiln::jit::quick::x86_64
