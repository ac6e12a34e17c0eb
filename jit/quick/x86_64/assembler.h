#pragma once

#include <cstdint>
#include <vector>

#include "jit/quick/code_buffer.h"
#include "jit/quick/location.h"

// The encodings of x86-64, as in volume 2 of Intel's Software Developer's Manual.
namespace jkiln::jit::quick::x86_64 {

inline constexpr Register kRax = 0, kRcx = 1, kRdx = 2, kRbx = 3, kRsp = 4, kRbp = 5, kRsi = 6, kRdi = 7;
inline constexpr Register kR8 = 8, kR9 = 9, kR10 = 10, kR11 = 11, kR12 = 12, kR13 = 13, kR14 = 14, kR15 = 15;
constexpr Register xmm(int number) { return kFirstFloatRegister + number; }

// Of an integer operation, or of a scalar float's.
enum class Size : uint8_t { Byte, Word, Dword, Qword };

// A register, or memory at base + (index << shift) + displacement.
struct Operand {
  enum class Kind : uint8_t { Register, Memory, RelativeToCode };

  Operand(Register reg) : kind(Kind::Register), base(reg) {}
  static Operand at(Register base, int32_t displacement = 0, Register index = kNoRegister,
                    uint8_t shift = 0) {
    return {Kind::Memory, base, index, shift, displacement};
  }
  // The displacement is filled in later, and must be the last four bytes of the instruction.
  static Operand relativeToCode() { return {Kind::RelativeToCode, 0, kNoRegister, 0, 0}; }

  bool isRegister() const { return kind == Kind::Register; }
  bool is(Register reg) const { return isRegister() && base == reg; }

  Kind kind;
  Register base;
  Register index = kNoRegister;
  uint8_t shift = 0;
  int32_t displacement = 0;

 private:
  Operand(Kind form, Register from, Register scaled, uint8_t by, int32_t offset)
      : kind(form), base(from), index(scaled), shift(by), displacement(offset) {}
};

// Flipping the lowest bit negates one.
enum class Flag : uint8_t {
  Overflow,
  NoOverflow,
  Below,
  AboveOrEqual,
  Equal,
  NotEqual,
  BelowOrEqual,
  Above,
  Sign,
  NoSign,
  Parity,
  NoParity,
  Less,
  GreaterOrEqual,
  LessOrEqual,
  Greater,
};
constexpr Flag operator!(Flag flag) { return static_cast<Flag>(std::to_underlying(flag) ^ 1U); }

// The values of these are the bits that tell their encodings apart.
enum class Arithmetic : uint8_t { Add = 0, Or = 1, And = 4, Sub = 5, Xor = 6, Cmp = 7 };
enum class Shift : uint8_t { Left = 4, RightLogical = 5, RightArithmetic = 7 };
enum class Unary : uint8_t { Not = 2, Neg = 3, MultiplyWide = 5, Divide = 7 };
enum class Count : uint8_t { Ones = 0xb8, TrailingZeros = 0xbc, LeadingZeros = 0xbd };
enum class Extension : uint8_t { ZeroByte = 0xb6, ZeroWord = 0xb7, SignByte = 0xbe, SignWord = 0xbf };
enum class Scalar : uint8_t {
  Sqrt = 0x51,
  Add = 0x58,
  Mul = 0x59,
  ToOtherSize = 0x5a,
  Sub = 0x5c,
  Min = 0x5d,
  Div = 0x5e,
  Max = 0x5f,
};
enum class Bitwise : uint8_t { And = 0x54, Or = 0x56, Xor = 0x57 };
enum class Rounding : uint8_t { Nearest = 8, Down = 9, Up = 10 };

// Destinations come first. Floats use the VEX encodings.
class Assembler {
 public:
  // An immediate or displacement that takes the four-byte form, to be relocated.
  static constexpr int32_t kPlaceholder = INT32_MAX;

  explicit Assembler(CodeBuffer& buffer) : buffer_(buffer) {}

  void load(Size size, Register to, Operand from);
  void store(Size size, Operand to, Register from);
  void storeImmediate(Size size, Operand to, int32_t value);
  // In the shortest form that leaves the flags alone.
  void loadImmediate(Register to, int64_t value);
  void extend(Extension extension, Register to, Operand from);
  void signExtendDword(Register to, Operand from);
  void loadAddress(Size size, Register to, Operand address);
  void moveIf(Flag flag, Size size, Register to, Operand from);
  void setIf(Flag flag, Register to);
  void push(Register reg);
  void pop(Register reg);

  void arithmetic(Arithmetic operation, Size size, Register left, Operand right);
  void arithmeticImmediate(Arithmetic operation, Size size, Operand left, int32_t right);
  void test(Size size, Register left, Register right);
  void unary(Unary operation, Size size, Operand operand);
  void multiply(Size size, Register left, Operand right);
  void multiplyImmediate(Size size, Register to, Operand left, int32_t right);
  void signExtendRaxIntoRdx(Size size);
  void shiftImmediate(Shift shift, Size size, Register reg, uint8_t count);
  void shift(Shift shift, Size size, Register to, Operand from, Register count);
  void rotateRight(Size size, Register to, Operand from, uint8_t count);
  void count(Count what, Size size, Register to, Operand from);
  void swapBytes(Size size, Register reg);

  void lock() { buffer_.add(0xf0); }
  void exchange(Size size, Operand memory, Register reg);
  void exchangeAndAdd(Size size, Operand memory, Register reg);
  void compareAndExchange(Size size, Operand memory, Register reg);

  void moveFloat(Register to, Register from);
  void loadFloat(Size size, Register to, Operand memory);
  void storeFloat(Size size, Operand memory, Register from);
  void moveToFloat(Size size, Register to, Register from);
  void moveFromFloat(Size size, Register to, Register from);
  void scalar(Scalar operation, Size size, Register to, Register left, Operand right);
  void bitwise(Bitwise operation, Register to, Register left, Operand right);
  void round(Rounding rounding, Size size, Register to, Register from);
  // sum += left * right
  void multiplyAdd(Size size, Register sum, Register left, Operand right);
  void compareFloats(Size size, Register left, Operand right);
  // All ones if they are equal, and else zeros.
  void maskIfEqual(Size size, Register to, Register left, Operand right);
  void integerToFloat(Size floatSize, Size integerSize, Register to, Operand from);
  void truncateFloat(Size integerSize, Size floatSize, Register to, Operand from);

  void jump(Label label);
  void jumpIf(Flag flag, Label label);
  // Jumps forward by less than 128 bytes, to where land() is given the result.
  uint32_t skip();
  uint32_t skipIf(Flag flag);
  void land(uint32_t skipEnd);
  void jumpIndirect(Operand target);
  void call(Label label);
  void callIndirect(Operand target);
  // The last four bytes are to be relocated.
  void callFar();
  void jumpFar();
  void leaveAndReturn();
  void trap();
  void pause();
  void align(uint32_t bytes);

  // The last four bytes become the distance from their end to the label.
  void referTo(Label label) { references_.emplace_back(buffer_.size(), label); }
  void resolveLabels();

 private:
  enum class Prefix : uint8_t { None, Packed66, SingleF3, DoubleF2 };
  enum class Map : uint8_t { Plain, Escape0F, Escape0F38, Escape0F3A };

  static Prefix prefixOfScalar(Size size) {
    return size == Size::Qword ? Prefix::DoubleF2 : Prefix::SingleF3;
  }
  // `reg` may be an extension of the opcode instead.
  void encode(Size size, Map map, uint8_t opcode, uint8_t reg, Operand operand, bool needsRex = false);
  void encodeInOpcode(Size size, Map map, uint8_t opcode, Register reg);
  void encodeVex(Prefix prefix, Map map, uint8_t opcode, bool isWide, Register reg, Register second,
                 Operand operand);
  void encodeOperand(uint8_t reg, Operand operand);
  bool jumpsBackShort(uint8_t opcode, Label label);

  CodeBuffer& buffer_;
  std::vector<std::pair<uint32_t, Label>> references_;
};

}  // namespace jkiln::jit::quick::x86_64
