#include "jit/quick/x86_64/assembler.h"

#include <string_view>

#include "runtime/base/check.h"

namespace jkiln::jit::quick::x86_64 {
namespace {

using std::to_underlying;

constexpr uint8_t kRex = 0x40;
constexpr uint8_t kRexWide = 8;

constexpr uint8_t lowBits(uint8_t reg) { return reg & 7U; }
constexpr uint8_t highBit(uint8_t reg) { return reg >> 3U & 1U; }

// The R, X and B of a REX or VEX prefix.
uint8_t extensionBits(uint8_t reg, const Operand& operand) {
  return highBit(reg) << 2U | highBit(operand.index) << 1U | highBit(operand.base);
}

// Without a REX prefix these would mean ah, ch, dh and bh.
bool needsRexAsByte(Register reg) { return reg >= kRsp; }

}  // namespace

void Assembler::encodeOperand(uint8_t reg, Operand operand) {
  constexpr uint8_t kScaledIndexFollows = 4;
  constexpr uint8_t kNoIndex = 4;
  const auto addFields = [&](uint8_t top, uint8_t middle, uint8_t bottom) {
    buffer_.add(top << 6U | lowBits(middle) << 3U | lowBits(bottom));
  };
  if (operand.isRegister()) return addFields(3, reg, operand.base);
  if (operand.kind == Operand::Kind::RelativeToCode) {
    addFields(0, reg, kRbp);
    return buffer_.addValue<int32_t>(0);
  }

  uint8_t mode = std::in_range<int8_t>(operand.displacement) ? 1 : 2;
  if (operand.displacement == 0 && lowBits(operand.base) != kRbp) mode = 0;
  if (operand.index != kNoRegister || lowBits(operand.base) == kRsp) {
    addFields(mode, reg, kScaledIndexFollows);
    addFields(operand.shift, operand.index != kNoRegister ? operand.index : kNoIndex, operand.base);
  } else {
    addFields(mode, reg, operand.base);
  }
  if (mode == 1) buffer_.add(operand.displacement);
  if (mode == 2) buffer_.addValue(operand.displacement);
}

void Assembler::encode(Size size, Map map, uint8_t opcode, uint8_t reg, Operand operand, bool needsRex) {
  if (size == Size::Word) buffer_.add(0x66);
  const uint8_t rex = (size == Size::Qword ? kRexWide : 0) | extensionBits(reg, operand);
  if (rex != 0 || needsRex) buffer_.add(kRex | rex);
  if (map == Map::Escape0F) buffer_.add(0x0f);
  buffer_.add(opcode);
  encodeOperand(reg, operand);
}

void Assembler::encodeInOpcode(Size size, Map map, uint8_t opcode, Register reg) {
  const uint8_t rex = (size == Size::Qword ? kRexWide : 0) | highBit(reg);
  if (rex != 0) buffer_.add(kRex | rex);
  if (map == Map::Escape0F) buffer_.add(0x0f);
  buffer_.add(opcode | lowBits(reg));
}

void Assembler::encodeVex(Prefix prefix, Map map, uint8_t opcode, bool isWide, Register reg, Register second,
                          Operand operand) {
  const uint8_t inverted = ~extensionBits(reg, operand) & 7U;
  const uint8_t tail = (~second & 15U) << 3U | to_underlying(prefix);
  if (map == Map::Escape0F && !isWide && (inverted & 3U) == 3) {
    buffer_.add(0xc5);
    buffer_.add((inverted & 4U) << 5U | tail);
  } else {
    buffer_.add(0xc4);
    buffer_.add(inverted << 5U | to_underlying(map));
    buffer_.add((isWide ? 0x80 : 0) | tail);
  }
  buffer_.add(opcode);
  encodeOperand(reg, operand);
}

void Assembler::load(Size size, Register to, Operand from) { encode(size, Map::Plain, 0x8b, to, from); }

void Assembler::store(Size size, Operand to, Register from) {
  const bool isByte = size == Size::Byte;
  encode(size, Map::Plain, isByte ? 0x88 : 0x89, from, to, isByte && needsRexAsByte(from));
}

void Assembler::storeImmediate(Size size, Operand to, int32_t value) {
  encode(size, Map::Plain, size == Size::Byte ? 0xc6 : 0xc7, 0, to);
  if (size == Size::Byte) return buffer_.add(value);
  if (size == Size::Word) return buffer_.addValue<uint16_t>(value);
  buffer_.addValue(value);
}

void Assembler::loadImmediate(Register to, int64_t value) {
  if (std::in_range<uint32_t>(value)) {
    encodeInOpcode(Size::Dword, Map::Plain, 0xb8, to);
    buffer_.addValue<uint32_t>(value);
  } else if (std::in_range<int32_t>(value)) {
    storeImmediate(Size::Qword, to, static_cast<int32_t>(value));
  } else {
    encodeInOpcode(Size::Qword, Map::Plain, 0xb8, to);
    buffer_.addValue(value);
  }
}

void Assembler::extend(Extension extension, Register to, Operand from) {
  const bool isByte = extension == Extension::ZeroByte || extension == Extension::SignByte;
  encode(Size::Dword, Map::Escape0F, to_underlying(extension), to, from,
         isByte && from.isRegister() && needsRexAsByte(from.base));
}

void Assembler::signExtendDword(Register to, Operand from) {
  encode(Size::Qword, Map::Plain, 0x63, to, from);
}

void Assembler::loadAddress(Size size, Register to, Operand address) {
  encode(size, Map::Plain, 0x8d, to, address);
}

void Assembler::moveIf(Flag flag, Size size, Register to, Operand from) {
  encode(size, Map::Escape0F, 0x40 | to_underlying(flag), to, from);
}

void Assembler::setIf(Flag flag, Register to) {
  encode(Size::Byte, Map::Escape0F, 0x90 | to_underlying(flag), 0, to, needsRexAsByte(to));
}

void Assembler::push(Register reg) { encodeInOpcode(Size::Dword, Map::Plain, 0x50, reg); }
void Assembler::pop(Register reg) { encodeInOpcode(Size::Dword, Map::Plain, 0x58, reg); }

void Assembler::arithmetic(Arithmetic operation, Size size, Register left, Operand right) {
  encode(size, Map::Plain, to_underlying(operation) << 3U | 3U, left, right);
}

void Assembler::arithmeticImmediate(Arithmetic operation, Size size, Operand left, int32_t right) {
  const bool isShort = std::in_range<int8_t>(right);
  encode(size, Map::Plain, isShort ? 0x83 : 0x81, to_underlying(operation), left);
  isShort ? buffer_.add(right) : buffer_.addValue(right);
}

void Assembler::test(Size size, Register left, Register right) {
  encode(size, Map::Plain, 0x85, right, left);
}

void Assembler::unary(Unary operation, Size size, Operand operand) {
  encode(size, Map::Plain, 0xf7, to_underlying(operation), operand);
}

void Assembler::multiply(Size size, Register left, Operand right) {
  encode(size, Map::Escape0F, 0xaf, left, right);
}

void Assembler::multiplyImmediate(Size size, Register to, Operand left, int32_t right) {
  const bool isShort = std::in_range<int8_t>(right);
  encode(size, Map::Plain, isShort ? 0x6b : 0x69, to, left);
  isShort ? buffer_.add(right) : buffer_.addValue(right);
}

void Assembler::signExtendRaxIntoRdx(Size size) { encodeInOpcode(size, Map::Plain, 0x99, kRax); }

void Assembler::shiftImmediate(Shift shift, Size size, Register reg, uint8_t count) {
  encode(size, Map::Plain, 0xc1, to_underlying(shift), reg);
  buffer_.add(count);
}

void Assembler::shift(Shift shift, Size size, Register to, Operand from, Register count) {
  const Prefix right = shift == Shift::RightLogical ? Prefix::DoubleF2 : Prefix::SingleF3;
  encodeVex(shift == Shift::Left ? Prefix::Packed66 : right, Map::Escape0F38, 0xf7, size == Size::Qword, to,
            count, from);
}

void Assembler::rotateRight(Size size, Register to, Operand from, uint8_t count) {
  encodeVex(Prefix::DoubleF2, Map::Escape0F3A, 0xf0, size == Size::Qword, to, 0, from);
  buffer_.add(count);
}

void Assembler::count(Count what, Size size, Register to, Operand from) {
  buffer_.add(0xf3);
  encode(size, Map::Escape0F, to_underlying(what), to, from);
}

void Assembler::swapBytes(Size size, Register reg) { encodeInOpcode(size, Map::Escape0F, 0xc8, reg); }

void Assembler::exchange(Size size, Operand memory, Register reg) {
  const bool isByte = size == Size::Byte;
  encode(size, Map::Plain, isByte ? 0x86 : 0x87, reg, memory, isByte && needsRexAsByte(reg));
}

void Assembler::exchangeAndAdd(Size size, Operand memory, Register reg) {
  encode(size, Map::Escape0F, 0xc1, reg, memory);
}

void Assembler::compareAndExchange(Size size, Operand memory, Register reg) {
  encode(size, Map::Escape0F, 0xb1, reg, memory);
}

void Assembler::moveFloat(Register to, Register from) {
  encodeVex(Prefix::None, Map::Escape0F, 0x28, false, to, 0, from);
}

void Assembler::loadFloat(Size size, Register to, Operand memory) {
  encodeVex(prefixOfScalar(size), Map::Escape0F, 0x10, false, to, 0, memory);
}

void Assembler::storeFloat(Size size, Operand memory, Register from) {
  encodeVex(prefixOfScalar(size), Map::Escape0F, 0x11, false, from, 0, memory);
}

void Assembler::moveToFloat(Size size, Register to, Register from) {
  encodeVex(Prefix::Packed66, Map::Escape0F, 0x6e, size == Size::Qword, to, 0, from);
}

void Assembler::moveFromFloat(Size size, Register to, Register from) {
  encodeVex(Prefix::Packed66, Map::Escape0F, 0x7e, size == Size::Qword, from, 0, to);
}

void Assembler::scalar(Scalar operation, Size size, Register to, Register left, Operand right) {
  encodeVex(prefixOfScalar(size), Map::Escape0F, to_underlying(operation), false, to, left, right);
}

void Assembler::bitwise(Bitwise operation, Register to, Register left, Operand right) {
  encodeVex(Prefix::None, Map::Escape0F, to_underlying(operation), false, to, left, right);
}

void Assembler::round(Rounding rounding, Size size, Register to, Register from) {
  encodeVex(Prefix::Packed66, Map::Escape0F3A, size == Size::Qword ? 0x0b : 0x0a, false, to, from, from);
  buffer_.add(to_underlying(rounding));
}

void Assembler::multiplyAdd(Size size, Register sum, Register left, Operand right) {
  encodeVex(Prefix::Packed66, Map::Escape0F38, 0xb9, size == Size::Qword, sum, left, right);
}

void Assembler::compareFloats(Size size, Register left, Operand right) {
  encodeVex(size == Size::Qword ? Prefix::Packed66 : Prefix::None, Map::Escape0F, 0x2e, false, left, 0,
            right);
}

void Assembler::maskIfEqual(Size size, Register to, Register left, Operand right) {
  encodeVex(prefixOfScalar(size), Map::Escape0F, 0xc2, false, to, left, right);
  buffer_.add(0);
}

void Assembler::integerToFloat(Size floatSize, Size integerSize, Register to, Operand from) {
  encodeVex(prefixOfScalar(floatSize), Map::Escape0F, 0x2a, integerSize == Size::Qword, to, to, from);
}

void Assembler::truncateFloat(Size integerSize, Size floatSize, Register to, Operand from) {
  encodeVex(prefixOfScalar(floatSize), Map::Escape0F, 0x2c, integerSize == Size::Qword, to, 0, from);
}

bool Assembler::jumpsBackShort(uint8_t opcode, Label label) {
  constexpr int64_t kShortJumpBytes = 2;
  const int64_t distance = int64_t{buffer_.offsetOf(label)} - buffer_.size() - kShortJumpBytes;
  if (!buffer_.isBound(label) || !std::in_range<int8_t>(distance)) return false;
  buffer_.add(opcode);
  buffer_.add(distance);
  return true;
}

void Assembler::jump(Label label) {
  if (jumpsBackShort(0xeb, label)) return;
  jumpFar();
  referTo(label);
}

void Assembler::jumpIf(Flag flag, Label label) {
  if (jumpsBackShort(0x70 | to_underlying(flag), label)) return;
  buffer_.add(0x0f);
  buffer_.add(0x80 | to_underlying(flag));
  buffer_.addValue<int32_t>(0);
  referTo(label);
}

uint32_t Assembler::skip() {
  buffer_.addValue<uint16_t>(0xeb);
  return buffer_.size();
}

uint32_t Assembler::skipIf(Flag flag) {
  buffer_.addValue<uint16_t>(0x70 | to_underlying(flag));
  return buffer_.size();
}

void Assembler::land(uint32_t skipEnd) {
  const uint32_t distance = buffer_.size() - skipEnd;
  JKILN_CHECK(distance <= INT8_MAX);
  buffer_.setByte(skipEnd - 1, distance);
}

void Assembler::jumpIndirect(Operand target) { encode(Size::Dword, Map::Plain, 0xff, 4, target); }
void Assembler::callIndirect(Operand target) { encode(Size::Dword, Map::Plain, 0xff, 2, target); }

void Assembler::call(Label label) {
  callFar();
  referTo(label);
}

void Assembler::callFar() {
  buffer_.add(0xe8);
  buffer_.addValue<int32_t>(0);
}

void Assembler::jumpFar() {
  buffer_.add(0xe9);
  buffer_.addValue<int32_t>(0);
}

void Assembler::leaveAndReturn() {
  buffer_.add(0xc9);
  buffer_.add(0xc3);
}

void Assembler::trap() {
  buffer_.add(0x0f);
  buffer_.add(0x0b);
}

void Assembler::pause() {
  buffer_.add(0xf3);
  buffer_.add(0x90);
}

void Assembler::align(uint32_t bytes) {
  using namespace std::string_view_literals;
  static constexpr std::array kNops = {"\x90"sv,
                                       "\x66\x90"sv,
                                       "\x0f\x1f\x00"sv,
                                       "\x0f\x1f\x40\x00"sv,
                                       "\x0f\x1f\x44\x00\x00"sv,
                                       "\x66\x0f\x1f\x44\x00\x00"sv,
                                       "\x0f\x1f\x80\x00\x00\x00\x00"sv,
                                       "\x0f\x1f\x84\x00\x00\x00\x00\x00"sv};
  while (const size_t missing = -buffer_.size() % bytes) {
    for (const char byte : kNops[std::min(missing, kNops.size()) - 1]) {
      buffer_.add(byte);
    }
  }
}

void Assembler::resolveLabels() {
  for (const auto& [end, label] : references_) {
    JKILN_CHECK(buffer_.isBound(label));
    buffer_.setWord(end - sizeof(uint32_t), buffer_.offsetOf(label) - end);
  }
}

}  // namespace jkiln::jit::quick::x86_64
