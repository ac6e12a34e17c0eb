#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jit/quick/code_buffer.h"
#include "jit/quick/location.h"

// The encodings of A64, as in chapter C4 of the Arm Architecture Reference Manual.
namespace jkiln::jit::quick::aarch64 {

constexpr Register x(int number) { return number; }
constexpr Register v(int number) { return kFirstFloatRegister + number; }
inline constexpr Register kFramePointer = x(29);
inline constexpr Register kLink = x(30);
// One number, which is the stack pointer in an address and beside an immediate, and zero elsewhere.
inline constexpr Register kSp = x(31);
inline constexpr Register kZero = x(31);

// The logarithm of a size in bytes. Arithmetic, on integers and floats, has only the last two.
enum class Size : uint8_t { Byte, Halfword, Word, Doubleword };

constexpr unsigned bitsIn(Size size) { return 8U << std::to_underlying(size); }

// Flipping the lowest bit negates one.
enum class Flag : uint8_t { Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le };

constexpr Flag operator!(Flag flag) { return static_cast<Flag>(std::to_underlying(flag) ^ 1U); }

// Each of these enumerations holds the fixed bits of instructions that have the same fields.
enum class Arithmetic : uint32_t {
  Add = 0x0b000000,
  Adds = 0x2b000000,
  Sub = 0x4b000000,
  Subs = 0x6b000000,
  And = 0x0a000000,
  Orr = 0x2a000000,
  Eor = 0x4a000000,
};
enum class Shift : uint8_t { Lsl, Lsr, Asr };
enum class Binary : uint32_t { Mul = 0x1b007c00, Sdiv = 0x1ac00c00, Smulh = 0x1b407c00, Smull = 0x1b207c00 };
enum class Unary : uint32_t { Rbit = 0x5ac00000, Rev = 0x5ac00800, Clz = 0x5ac01000 };
enum class Bitfield : uint32_t { Sbfm = 0x13000000, Bfm = 0x33000000, Ubfm = 0x53000000 };
enum class Select : uint32_t { Csel = 0x1a800000, Csinc = 0x1a800400, Csneg = 0x5a800400 };
enum class FloatBinary : uint32_t {
  Fmul = 0x1e200800,
  Fdiv = 0x1e201800,
  Fadd = 0x1e202800,
  Fsub = 0x1e203800,
  Fmax = 0x1e204800,
  Fmin = 0x1e205800,
};
enum class FloatUnary : uint32_t {
  Fmov = 0x1e204000,
  Fabs = 0x1e20c000,
  Fneg = 0x1e214000,
  Fsqrt = 0x1e21c000,
  FcvtToSingle = 0x1e224000,
  FcvtToDouble = 0x1e22c000,
  Frintn = 0x1e244000,
  Frintp = 0x1e24c000,
  Frintm = 0x1e254000,
};
enum class Conversion : uint32_t { Scvtf = 0x1e220000, Fcvtzs = 0x1e380000 };
enum class Transfer : uint32_t { Store = 0x38000000, Load = 0x38400000, LoadSigned = 0x38c00000 };
enum class Update : uint32_t { Ldadd = 0x38200000, Swp = 0x38208000 };
enum class Barrier : uint32_t {
  DmbIshld = 0xd50339bf,
  DmbIshst = 0xd5033abf,
  DmbIsh = 0xd5033bbf,
  Isb = 0xd5033fdf
};

// base + offset, or base + (index << shift).
struct Address {
  Register base;
  int32_t offset = 0;
  Register index = kNoRegister;
  uint8_t shift = 0;  // Zero, or the size of the access.
};

struct Ordering {
  bool acquires;
  bool releases;
};

class Assembler {
 public:
  explicit Assembler(CodeBuffer& buffer) : buffer_(buffer) {}

  // Within a bank or between the two. The bits stay as they are.
  void move(Size size, Register to, Register from);
  // In one to four instructions.
  void loadImmediate(Size size, Register to, int64_t value);
  // These two set 16 bits, from bit 16 * `position`.
  void moveWide(Size size, Register to, uint16_t bits, unsigned position);
  void moveKeeping(Size size, Register to, uint16_t bits, unsigned position);
  // ADRP, for a relocation to complete.
  void loadPage(Register to);

  void arithmetic(Arithmetic operation, Size size, Register to, Register left, Register right,
                  Shift shift = Shift::Lsl, unsigned count = 0);
  static bool takesImmediate(Arithmetic operation, Size size, int64_t value);
  void arithmeticImmediate(Arithmetic operation, Size size, Register to, Register left, int64_t value);
  // Compares a Doubleword with its low half, sign-extended.
  void compareWithOwnWord(Register value);
  void binary(Binary operation, Size size, Register to, Register left, Register right);
  // to = from - left * right
  void multiplySubtract(Size size, Register to, Register left, Register right, Register from);
  void unary(Unary operation, Size size, Register to, Register from);
  void shift(Shift shift, Size size, Register to, Register from, Register count);
  void shiftImmediate(Shift shift, Size size, Register to, Register from, unsigned count);
  // Moves the low `width` bits.
  void bitfield(Bitfield operation, Size size, Register to, Register from, unsigned width);
  // With Csel, the registers may be floating ones.
  void select(Select operation, Size size, Register to, Register ifSet, Register otherwise, Flag flag);
  // Replaces the 64 bits in a floating register by the number of ones among them.
  void countOnes(Register reg);

  static bool takesFloatImmediate(Size size, uint64_t bits);
  void loadFloatImmediate(Size size, Register to, uint64_t bits);
  void floatBinary(FloatBinary operation, Size size, Register to, Register left, Register right);
  // The size is that of `from`.
  void floatUnary(FloatUnary operation, Size size, Register to, Register from);
  void floatMultiplyAdd(Size size, Register to, Register left, Register right, Register addend);
  void compareFloats(Size size, Register left, Register right);
  void convert(Conversion operation, Size integerSize, Size floatSize, Register to, Register from);

  static bool takesOffset(Size size, int64_t offset);
  // The register may be of either bank. LoadSigned extends to a Word.
  void transfer(Transfer operation, Size size, Register reg, Address address);
  void loadAcquire(Size size, Register to, Register address);
  void storeRelease(Size size, Register from, Register address);
  void loadExclusive(Size size, Register to, Register address, Ordering ordering);
  void storeExclusive(Size size, Register failed, Register from, Register address, Ordering ordering);
  // These two need the Large System Extensions.
  void compareAndSwap(Size size, Register expectedAndFound, Register value, Register address,
                      Ordering ordering);
  void update(Update operation, Size size, Register found, Register value, Register address,
              Ordering ordering);
  void barrier(Barrier barrier) { add(std::to_underlying(barrier)); }

  // Pushes the frame record, and points the frame pointer at it.
  void pushFrame();
  void popFrameAndReturn();
  // Returns the place for setStackBytes.
  uint32_t reserveStack();
  void setStackBytes(uint32_t place, uint32_t bytes);

  void jump(Label label);
  void call(Label label);
  // For a relocation to complete.
  void jumpFar();
  void callFar();
  void jumpIndirect(Register target);
  void callIndirect(Register target);
  void jumpIf(Flag flag, Label label);
  // CBZ for Eq, and CBNZ for Ne.
  void jumpIfZero(Flag flag, Size size, Register value, Label label);
  // Jumps to labels[index]. It destroys both registers.
  void jumpByTable(Register index, Register temporary, std::span<const Label> labels);
  void trap() { add(0); }
  void align(uint32_t bytes);

  // A conditional jump reaches 1 MiB. Before a label gets that far away, this gives the jump a veneer: a
  // plain jump that the running code skips. Call it at least once in 256 KiB.
  void keepJumpsInReach();
  // All labels are bound.
  void resolveLabels();

 private:
  struct Reference {
    uint32_t offset;
    Label label;
  };
  struct TableRow {
    uint32_t offset;
    uint32_t tableOffset;
    Label label;
  };

  void add(uint32_t instruction) { buffer_.addValue(instruction); }
  void jumpConditionally(uint32_t instruction, uint32_t negation, Label label);
  void pointJump(uint32_t offset, uint32_t target);
  void pointConditionalJump(uint32_t offset, uint32_t target);

  CodeBuffer& buffer_;
  // Those that are still to be resolved, in the order of the code.
  std::vector<Reference> jumps_;
  std::vector<Reference> conditionalJumps_;
  std::vector<TableRow> tableRows_;
};

}  // namespace jkiln::jit::quick::aarch64
