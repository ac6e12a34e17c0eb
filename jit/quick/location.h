#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "jit/ir/ir.h"

// Registers, the other places that a value can be in, and calling conventions.
namespace jkiln::jit::quick {

// The CPU's own number, plus kFirstFloatRegister for the floating-point bank.
using Register = uint8_t;
inline constexpr Register kFirstFloatRegister = 32;
inline constexpr Register kRegisterCount = 64;
inline constexpr Register kNoRegister = kRegisterCount;

inline constexpr size_t kBankCount = 2;
constexpr size_t bankOf(Type type) { return isFloating(type) ? 1 : 0; }
constexpr bool isFloatRegister(Register reg) { return reg >= kFirstFloatRegister; }
constexpr bool isWide(Type type) { return type == Type::Long || type == Type::Double || type == Type::Ref; }

class RegisterSet {
 public:
  constexpr RegisterSet() = default;
  constexpr RegisterSet(std::initializer_list<Register> registers) {
    for (const Register reg : registers) {
      add(reg);
    }
  }
  // From `first` to `last`, both included.
  static constexpr RegisterSet range(Register first, Register last) {
    return fromBits((UINT64_MAX << first) & (UINT64_MAX >> (kRegisterCount - 1 - last)));
  }

  constexpr bool empty() const { return bits_ == 0; }
  constexpr int size() const { return std::popcount(bits_); }
  constexpr bool contains(Register reg) const { return reg != kNoRegister && (bits_ >> reg & 1U) != 0; }
  // kNoRegister if it is empty.
  constexpr Register first() const { return std::countr_zero(bits_); }
  // How many members are below `reg`.
  constexpr int rankOf(Register reg) const { return std::popcount(bits_ & ~(UINT64_MAX << reg)); }

  constexpr void add(Register reg) { bits_ |= uint64_t{1} << reg; }
  constexpr void remove(Register reg) { bits_ &= ~(uint64_t{1} << reg); }
  constexpr RegisterSet operator|(RegisterSet other) const { return fromBits(bits_ | other.bits_); }
  constexpr RegisterSet operator&(RegisterSet other) const { return fromBits(bits_ & other.bits_); }
  constexpr RegisterSet operator-(RegisterSet other) const { return fromBits(bits_ & ~other.bits_); }
  bool operator==(const RegisterSet&) const = default;

  // A copy of the set is its own iterator.
  constexpr RegisterSet begin() const { return *this; }
  static constexpr RegisterSet end() { return {}; }
  constexpr Register operator*() const { return first(); }
  constexpr void operator++() { bits_ &= bits_ - 1; }

 private:
  static constexpr RegisterSet fromBits(uint64_t bits) {
    RegisterSet set;
    set.bits_ = bits;
    return set;
  }

  uint64_t bits_ = 0;
};

inline constexpr int32_t kSlotBytes = 8;
// No register survives a call, so each frame keeps the thread here.
inline constexpr int32_t kThreadSlot = -kSlotBytes;

struct Location {
  enum class Kind : uint8_t {
    Register,
    Slot,       // `index` is in bytes from the frame pointer.
    Argument,   // Of the next call: `index` is in bytes from the stack pointer.
    Immediate,  // `index` is the value, which is not negative.
    Constant,
  };

  Kind kind = Kind::Immediate;
  int32_t index = 0;
  const Node* constant = nullptr;

  static Location in(Register reg) { return {Kind::Register, reg}; }
  static Location slot(int32_t offset) { return {Kind::Slot, offset}; }
  static Location immediate(int32_t value) { return {Kind::Immediate, value}; }
  static Location of(const Node* node) { return {Kind::Constant, 0, node}; }

  bool isRegister() const { return kind == Kind::Register; }
  bool isKnownValue() const { return kind == Kind::Immediate || kind == Kind::Constant; }
  Register reg() const { return index; }
  bool operator==(const Location&) const = default;
};

struct Move {
  Location to;
  Location from;
  Type type;
};

// Each argument takes the next register of its bank, or else the next eight bytes of the stack.
struct Convention {
  std::array<std::span<const Register>, kBankCount> arguments;
  RegisterSet preserved;
};

class ArgumentPlacer {
 public:
  ArgumentPlacer(const Convention& convention, size_t takenRegisters)
      : convention_(convention), taken_{takenRegisters, 0} {}

  Location next(Type type) {
    const size_t bank = bankOf(type);
    const std::span<const Register> registers = convention_.arguments[bank];
    if (taken_[bank] < registers.size()) return Location::in(registers[taken_[bank]++]);
    return {Location::Kind::Argument, std::exchange(stackBytes_, stackBytes_ + kSlotBytes)};
  }
  int32_t stackBytes() const { return stackBytes_; }

 private:
  const Convention& convention_;
  std::array<size_t, kBankCount> taken_;
  int32_t stackBytes_ = 0;
};

// All that the parts which serve every CPU know of one.
struct Machine {
  // A Java call starts with the thread and then the method, or the RuntimeCall.
  static constexpr size_t kHiddenArguments = 2;

  std::array<RegisterSet, kBankCount> allocatable;
  std::array<Register, kBankCount> results;
  Register framePointer;
  Register scratch;  // A general register that is not allocated, and that a move leaves alone if it can.
  Convention java;
  Convention native;

  // It is not allocated, and holds the thread between any two instructions.
  Register thread() const { return java.arguments[0][0]; }
  Register method() const { return java.arguments[0][1]; }
};

}  // namespace jkiln::jit::quick
