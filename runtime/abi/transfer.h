#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What lies on the native stack where compiled code and the runtime meet.

namespace jkiln {

// Where a frame pointer points, on every CPU that we support. The caller's stack pointer is just above it.
struct FrameRecord {
  FrameRecord* caller;
  const void* returnAddress;
};

// The most that any CPU has.
inline constexpr size_t kMaxIntegerRegisters = 24;

inline constexpr size_t kFloatRegisters = 8;

// The argument registers, in the convention's order. After a call, the first of each kind is its result.
struct Registers {
  std::array<uint64_t, kMaxIntegerRegisters> integers;
  std::array<uint64_t, kFloatRegisters> floats;
};

// What an exit stub hands to C++, and how C++ tells it to go on.
struct Transfer {
  Registers registers;
  uint64_t result;  // Left in both the integer and the floating result register.
  // If null the stub returns. Otherwise it jumps there with these pointers, and the thread as first argument.
  const void* target;
  void* stackPointer;
  void* framePointer;
  FrameRecord record;  // The stub's own. The stack arguments follow.

  const uint64_t* stackArguments() const { return reinterpret_cast<const uint64_t*>(this + 1); }
};

// The stubs hold these as numbers.
static_assert(offsetof(Registers, floats) == 192 && offsetof(Transfer, result) == 256 &&
              offsetof(Transfer, record) == 288);

}  // namespace jkiln
