#include "jit/quick/aarch64/assembler.h"

#include <optional>

namespace jkiln::jit::quick::aarch64 {
namespace {

using std::to_underlying;

constexpr uint32_t kInstructionBytes = 4;
constexpr uint32_t kConditionalReachBytes = 1U << 20U;
constexpr uint32_t kJump = 0x14000000;
constexpr uint32_t kCall = 0x94000000;
constexpr uint32_t kMoveNot = 0x12800000;
constexpr uint32_t kMoveZero = 0x52800000;
constexpr uint32_t kMoveKeep = 0x72800000;
constexpr uint32_t kShiftsBy12 = 1U << 22U;

// The fields, by the manual's names.
constexpr uint32_t rd(Register reg) { return reg % kFirstFloatRegister; }
constexpr uint32_t rn(Register reg) { return rd(reg) << 5U; }
constexpr uint32_t ra(Register reg) { return rd(reg) << 10U; }
constexpr uint32_t rm(Register reg) { return rd(reg) << 16U; }
constexpr uint32_t bitIf(bool isSet, unsigned position) { return static_cast<uint32_t>(isSet) << position; }
constexpr uint32_t sf(Size size) { return bitIf(size == Size::Doubleword, 31); }
constexpr uint32_t ftype(Size size) { return bitIf(size == Size::Doubleword, 22); }
constexpr uint32_t sizeField(Size size) { return uint32_t{to_underlying(size)} << 30U; }

constexpr uint64_t lowBits(uint64_t value, unsigned count) { return value & (UINT64_MAX >> (64 - count)); }

uint32_t wide(uint32_t operation, Size size, Register to, uint16_t bits, unsigned position) {
  return operation | sf(size) | position << 21U | uint32_t{bits} << 5U | rd(to);
}

uint32_t bitfieldMove(Bitfield operation, Size size, Register to, Register from, unsigned immr,
                      unsigned imms) {
  return to_underlying(operation) | sf(size) | ftype(size) | immr << 16U | imms << 10U | rn(from) | rd(to);
}

bool isLogical(Arithmetic operation) { return (to_underlying(operation) & 1U << 24U) == 0; }

// Twelve bits, which may be shifted by twelve.
std::optional<uint32_t> encodeSummand(uint64_t value) {
  if (value == lowBits(value, 12)) return value << 10U;
  if (value == (value & 0xfff000U)) return kShiftsBy12 | value >> 12U << 10U;
  return std::nullopt;
}

// A mask is a run of ones, rotated within an element of 2 to 64 bits, which is repeated.
std::optional<uint32_t> encodeMask(Size size, uint64_t value) {
  if (size == Size::Word) value = lowBits(value, 32) * 0x1'0000'0001U;
  if (value == 0 || value == UINT64_MAX) return std::nullopt;
  unsigned width = 64;
  while (width > 2 && std::rotr(value, static_cast<int>(width / 2)) == value) {
    width /= 2;
  }
  // A run starts where a one follows a zero.
  const int start = std::countr_zero(value & ~std::rotl(value, 1));
  const uint64_t element = lowBits(std::rotr(value, start), width);
  if (!std::has_single_bit(element + 1)) return std::nullopt;
  const uint32_t immr = (width - start) % width;
  const uint32_t imms = lowBits(-(2 * width) | (std::popcount(element) - 1U), 6);
  return bitIf(width == 64, 22) | immr << 16U | imms << 10U;
}

// All but the registers. A negative summand turns an addition into a subtraction, and back.
std::optional<uint32_t> encodeImmediate(Arithmetic operation, Size size, int64_t value) {
  const uint32_t kind = (to_underlying(operation) & 0x60000000U) | sf(size);
  if (isLogical(operation)) {
    return encodeMask(size, value).transform([&](uint32_t mask) { return 0x12000000U | kind | mask; });
  }
  const uint64_t magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
  return encodeSummand(magnitude).transform(
      [&](uint32_t summand) { return (0x11000000U | kind | summand) ^ bitIf(value < 0, 30); });
}

// A sign, an exponent from -3 to 4, and four bits of fraction.
std::optional<uint32_t> encodeFloat(Size size, uint64_t bits) {
  const unsigned fractionBits = size == Size::Doubleword ? 52 : 23;
  const unsigned exponentBits = bitsIn(size) - 1 - fractionBits;
  const uint64_t biased = lowBits(bits >> fractionBits, exponentBits);
  const int64_t exponent = static_cast<int64_t>(biased - lowBits(UINT64_MAX, exponentBits - 1));
  if (lowBits(bits, fractionBits - 4) != 0 || exponent < -3 || exponent > 4) return std::nullopt;
  return lowBits(bits >> (bitsIn(size) - 1), 1) << 7U | lowBits(bits >> (fractionBits - 4), 7);
}

bool takesScaledOffset(Size size, int64_t offset) {
  const int64_t unit = int64_t{1} << to_underlying(size);
  return offset >= 0 && offset % unit == 0 && offset / unit < 4096;
}

}  // namespace

void Assembler::move(Size size, Register to, Register from) {
  if (isFloatRegister(to) != isFloatRegister(from)) {
    add(0x1e260000U | bitIf(isFloatRegister(to), 16) | sf(size) | ftype(size) | rn(from) | rd(to));
  } else if (isFloatRegister(to)) {
    floatUnary(FloatUnary::Fmov, size, to, from);
  } else {
    arithmetic(Arithmetic::Orr, size, to, kZero, from);
  }
}

void Assembler::loadImmediate(Size size, Register to, int64_t value) {
  const unsigned count = bitsIn(size) / 16;
  const auto halfword = [&](unsigned position) {
    return static_cast<uint16_t>(static_cast<uint64_t>(value) >> (16 * position));
  };
  unsigned zeros = 0;
  unsigned ones = 0;
  for (unsigned position = 0; position < count; ++position) {
    zeros += halfword(position) == 0 ? 1 : 0;
    ones += halfword(position) == UINT16_MAX ? 1 : 0;
  }
  if (std::max(zeros, ones) + 1 < count && takesImmediate(Arithmetic::Orr, size, value)) {
    return arithmeticImmediate(Arithmetic::Orr, size, to, kZero, value);
  }

  // The first instruction fills the other halfwords with the more common of the two.
  const uint16_t filler = ones > zeros ? UINT16_MAX : 0;
  unsigned first = count - 1;
  while (first > 0 && halfword(first) == filler) {
    --first;
  }
  add(wide(filler == 0 ? kMoveZero : kMoveNot, size, to, halfword(first) ^ filler, first));
  for (unsigned position = 0; position < first; ++position) {
    if (halfword(position) != filler) moveKeeping(size, to, halfword(position), position);
  }
}

void Assembler::moveWide(Size size, Register to, uint16_t bits, unsigned position) {
  add(wide(kMoveZero, size, to, bits, position));
}

void Assembler::moveKeeping(Size size, Register to, uint16_t bits, unsigned position) {
  add(wide(kMoveKeep, size, to, bits, position));
}

void Assembler::loadPage(Register to) { add(0x90000000U | rd(to)); }

void Assembler::arithmetic(Arithmetic operation, Size size, Register to, Register left, Register right,
                           Shift shift, unsigned count) {
  add(to_underlying(operation) | sf(size) | to_underlying(shift) << 22U | rm(right) | count << 10U |
      rn(left) | rd(to));
}

bool Assembler::takesImmediate(Arithmetic operation, Size size, int64_t value) {
  return encodeImmediate(operation, size, value).has_value();
}

void Assembler::arithmeticImmediate(Arithmetic operation, Size size, Register to, Register left,
                                    int64_t value) {
  const std::optional<uint32_t> instruction = encodeImmediate(operation, size, value);
  JKILN_CHECK(instruction.has_value());
  add(*instruction | rn(left) | rd(to));
}

void Assembler::compareWithOwnWord(Register value) { add(0xeb20c000U | rm(value) | rn(value) | rd(kZero)); }

void Assembler::binary(Binary operation, Size size, Register to, Register left, Register right) {
  add(to_underlying(operation) | sf(size) | rm(right) | rn(left) | rd(to));
}

void Assembler::multiplySubtract(Size size, Register to, Register left, Register right, Register from) {
  add(0x1b008000U | sf(size) | rm(right) | ra(from) | rn(left) | rd(to));
}

void Assembler::unary(Unary operation, Size size, Register to, Register from) {
  const bool reversesEight = operation == Unary::Rev && size == Size::Doubleword;
  add(to_underlying(operation) | sf(size) | bitIf(reversesEight, 10) | rn(from) | rd(to));
}

void Assembler::shift(Shift shift, Size size, Register to, Register from, Register count) {
  add(0x1ac02000U | sf(size) | rm(count) | to_underlying(shift) << 10U | rn(from) | rd(to));
}

void Assembler::shiftImmediate(Shift shift, Size size, Register to, Register from, unsigned count) {
  const unsigned top = bitsIn(size) - 1;
  if (shift == Shift::Lsl)
    return add(bitfieldMove(Bitfield::Ubfm, size, to, from, -count & top, top - count));
  add(bitfieldMove(shift == Shift::Asr ? Bitfield::Sbfm : Bitfield::Ubfm, size, to, from, count, top));
}

void Assembler::bitfield(Bitfield operation, Size size, Register to, Register from, unsigned width) {
  add(bitfieldMove(operation, size, to, from, 0, width - 1));
}

void Assembler::select(Select operation, Size size, Register to, Register ifSet, Register otherwise,
                       Flag flag) {
  const uint32_t kind = isFloatRegister(to) ? 0x1e200c00U | ftype(size) : to_underlying(operation) | sf(size);
  add(kind | rm(otherwise) | to_underlying(flag) << 12U | rn(ifSet) | rd(to));
}

void Assembler::countOnes(Register reg) {
  add(0x0e205800U | rn(reg) | rd(reg));  // cnt .8b
  add(0x0e31b800U | rn(reg) | rd(reg));  // addv
}

bool Assembler::takesFloatImmediate(Size size, uint64_t bits) { return encodeFloat(size, bits).has_value(); }

void Assembler::loadFloatImmediate(Size size, Register to, uint64_t bits) {
  const std::optional<uint32_t> immediate = encodeFloat(size, bits);
  JKILN_CHECK(immediate.has_value());
  add(0x1e201000U | ftype(size) | *immediate << 13U | rd(to));
}

void Assembler::floatBinary(FloatBinary operation, Size size, Register to, Register left, Register right) {
  add(to_underlying(operation) | ftype(size) | rm(right) | rn(left) | rd(to));
}

void Assembler::floatUnary(FloatUnary operation, Size size, Register to, Register from) {
  add(to_underlying(operation) | ftype(size) | rn(from) | rd(to));
}

void Assembler::floatMultiplyAdd(Size size, Register to, Register left, Register right, Register addend) {
  add(0x1f000000U | ftype(size) | rm(right) | ra(addend) | rn(left) | rd(to));
}

void Assembler::compareFloats(Size size, Register left, Register right) {
  add(0x1e202000U | ftype(size) | rm(right) | rn(left));
}

void Assembler::convert(Conversion operation, Size integerSize, Size floatSize, Register to, Register from) {
  add(to_underlying(operation) | sf(integerSize) | ftype(floatSize) | rn(from) | rd(to));
}

bool Assembler::takesOffset(Size size, int64_t offset) {
  return takesScaledOffset(size, offset) || (offset >= -256 && offset < 256);
}

void Assembler::transfer(Transfer operation, Size size, Register reg, Address address) {
  const uint32_t common = to_underlying(operation) | sizeField(size) | bitIf(isFloatRegister(reg), 26) |
                          rn(address.base) | rd(reg);
  if (address.index != kNoRegister) {
    add(common | 0x00206800U | rm(address.index) | bitIf(address.shift != 0, 12));
  } else if (takesScaledOffset(size, address.offset)) {
    add(common | 0x01000000U | static_cast<uint32_t>(address.offset) >> to_underlying(size) << 10U);
  } else {
    JKILN_CHECK(takesOffset(size, address.offset));
    add(common | lowBits(address.offset, 9) << 12U);
  }
}

void Assembler::loadAcquire(Size size, Register to, Register address) {
  add(0x08dffc00U | sizeField(size) | rn(address) | rd(to));
}

void Assembler::storeRelease(Size size, Register from, Register address) {
  add(0x089ffc00U | sizeField(size) | rn(address) | rd(from));
}

void Assembler::loadExclusive(Size size, Register to, Register address, Ordering ordering) {
  add(0x085f7c00U | sizeField(size) | bitIf(ordering.acquires, 15) | rn(address) | rd(to));
}

void Assembler::storeExclusive(Size size, Register failed, Register from, Register address,
                               Ordering ordering) {
  add(0x08007c00U | sizeField(size) | rm(failed) | bitIf(ordering.releases, 15) | rn(address) | rd(from));
}

void Assembler::compareAndSwap(Size size, Register expectedAndFound, Register value, Register address,
                               Ordering ordering) {
  add(0x08a07c00U | sizeField(size) | bitIf(ordering.acquires, 22) | rm(expectedAndFound) |
      bitIf(ordering.releases, 15) | rn(address) | rd(value));
}

void Assembler::update(Update operation, Size size, Register found, Register value, Register address,
                       Ordering ordering) {
  add(to_underlying(operation) | sizeField(size) | bitIf(ordering.acquires, 23) |
      bitIf(ordering.releases, 22) | rm(value) | rn(address) | rd(found));
}

void Assembler::pushFrame() {
  add(0xa9bf7bfd);  // stp x29, x30, [sp, -16]!
  arithmeticImmediate(Arithmetic::Add, Size::Doubleword, kFramePointer, kSp, 0);
}

void Assembler::popFrameAndReturn() {
  arithmeticImmediate(Arithmetic::Add, Size::Doubleword, kSp, kFramePointer, 0);
  add(0xa8c17bfd);  // ldp x29, x30, [sp], 16
  add(0xd65f03c0);  // ret
}

uint32_t Assembler::reserveStack() {
  const uint32_t place = buffer_.size();
  arithmeticImmediate(Arithmetic::Sub, Size::Doubleword, kSp, kSp, 0);
  arithmeticImmediate(Arithmetic::Sub, Size::Doubleword, kSp, kSp, 0);
  return place;
}

void Assembler::setStackBytes(uint32_t place, uint32_t bytes) {
  const uint32_t subtraction = buffer_.wordAt(place);
  buffer_.setWord(place, subtraction | lowBits(bytes, 12) << 10U);
  buffer_.setWord(place + kInstructionBytes, subtraction | kShiftsBy12 | bytes >> 12U << 10U);
}

void Assembler::jump(Label label) {
  jumps_.push_back({buffer_.size(), label});
  add(kJump);
}

void Assembler::call(Label label) {
  jumps_.push_back({buffer_.size(), label});
  add(kCall);
}

void Assembler::jumpFar() { add(kJump); }

void Assembler::callFar() { add(kCall); }

void Assembler::jumpIndirect(Register target) { add(0xd61f0000U | rn(target)); }

void Assembler::callIndirect(Register target) { add(0xd63f0000U | rn(target)); }

void Assembler::jumpIf(Flag flag, Label label) {
  jumpConditionally(0x54000000U | to_underlying(flag), 1, label);
}

void Assembler::jumpIfZero(Flag flag, Size size, Register value, Label label) {
  constexpr uint32_t kIfNotZero = 1U << 24U;
  jumpConditionally(0x34000000U | sf(size) | (flag == Flag::Ne ? kIfNotZero : 0) | rd(value), kIfNotZero,
                    label);
}

// `negation` is the bit of the instruction that inverts its condition.
void Assembler::jumpConditionally(uint32_t instruction, uint32_t negation, Label label) {
  const uint32_t offset = buffer_.size();
  if (buffer_.isBound(label) && offset - buffer_.offsetOf(label) > kConditionalReachBytes) {
    add(instruction ^ negation);
    jump(label);
    pointConditionalJump(offset, buffer_.size());
  } else {
    conditionalJumps_.push_back({offset, label});
    add(instruction);
  }
}

// A row is the distance from the start of the table, which follows the jump.
void Assembler::jumpByTable(Register index, Register temporary, std::span<const Label> labels) {
  constexpr uint32_t kInstructionsBeforeTable = 4;
  add(0x10000000U | kInstructionsBeforeTable << 5U | rd(temporary));  // adr
  add(0xb8a07800U | rm(index) | rn(temporary) | rd(index));           // ldrsw, with the index times 4
  arithmetic(Arithmetic::Add, Size::Doubleword, temporary, temporary, index);
  jumpIndirect(temporary);
  const uint32_t tableOffset = buffer_.size();
  for (const Label label : labels) {
    tableRows_.push_back({buffer_.size(), tableOffset, label});
    add(0);
  }
}

void Assembler::align(uint32_t bytes) {
  while (buffer_.size() % bytes != 0) {
    add(0xd503201f);  // nop
  }
}

void Assembler::keepJumpsInReach() {
  if (conditionalJumps_.empty()) return;
  const size_t endOfVeneers = buffer_.size() + kInstructionBytes * conditionalJumps_.size();
  if (endOfVeneers - conditionalJumps_.front().offset < kConditionalReachBytes / 2) return;

  const Label after = buffer_.newLabel();
  jump(after);
  for (const auto [offset, label] : conditionalJumps_) {
    const bool isBound = buffer_.isBound(label);
    pointConditionalJump(offset, isBound ? buffer_.offsetOf(label) : buffer_.size());
    if (!isBound) jump(label);
  }
  conditionalJumps_.clear();
  buffer_.bind(after);
}

void Assembler::pointJump(uint32_t offset, uint32_t target) {
  buffer_.setWord(offset, buffer_.wordAt(offset) | lowBits((target - offset) / kInstructionBytes, 26));
}

void Assembler::pointConditionalJump(uint32_t offset, uint32_t target) {
  JKILN_CHECK(target - offset + kConditionalReachBytes < 2 * kConditionalReachBytes);
  buffer_.setWord(offset, buffer_.wordAt(offset) | lowBits((target - offset) / kInstructionBytes, 19) << 5U);
}

void Assembler::resolveLabels() {
  for (const auto [offset, label] : jumps_) {
    pointJump(offset, buffer_.offsetOf(label));
  }
  for (const auto [offset, label] : conditionalJumps_) {
    pointConditionalJump(offset, buffer_.offsetOf(label));
  }
  for (const TableRow& row : tableRows_) {
    buffer_.setWord(row.offset, buffer_.offsetOf(row.label) - row.tableOffset);
  }
}

}  // namespace jkiln::jit::quick::aarch64
