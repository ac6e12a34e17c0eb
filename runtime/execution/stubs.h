#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/execution/frames.h"

// The machine code that joins compiled code and C++. Each CPU's folder has the stubs, and these functions.
namespace jkiln {

// The most that any CPU has.
inline constexpr size_t kMaxIntegerRegisters = 24;
inline constexpr size_t kFloatRegisters = 8;

namespace cpu {
// How many integer arguments preserve_none passes in registers.
extern const size_t kIntegerRegisters;

// As jkilnRuntimeEntry, in LLVM's preserve_all convention: the caller's values stay in their registers, and
// meanwhile lie at fixed distances below its frame. Null on a CPU that has registers to spare.
const void* preservingEntry();
// The place among the Transfer's integers from which that entry loads the result register.
extern const size_t kPreservedResultRegister;

// The program counter in a signal's ucontext_t.
uintptr_t programCounter(const void* context);
void setProgramCounter(void* context, uintptr_t address);
}  // namespace cpu

// Whether a value of the type travels in a floating register.
constexpr bool isFloating(classfile::Type type) {
  return type == classfile::Type::Float || type == classfile::Type::Double;
}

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

extern "C" {

// Calls compiled code. True if it returned; false if control came back through jkilnEnterAbandoned, with the
// Transfer's result in the first integer register.
bool jkilnEnterCompiled(Registers* registers, const void* entry, const uint64_t* stackArguments,
                        size_t count);

// Called as a method is, with only the thread. It throws the pending exception in its caller.
void jkilnUnwindEntry();

// Places to jump to, which are not functions.
void jkilnEnterReturned();   // The return address of the call in jkilnEnterCompiled.
void jkilnEnterAbandoned();  // With the frame pointer of jkilnEnterCompiled.
void jkilnDivertedReturn();  // Stands in for a return address.
void jkilnResumeEntry();     // With both pointers at a FrameRecord, which it takes over as an exit stub.

// What the exit stubs call.
void jkilnOnInterpreterCall(Transfer& transfer);
void jkilnOnRuntimeCall(Transfer& transfer);
void jkilnOnPreservingCall(Transfer& transfer);
void jkilnOnUnwind(Transfer& transfer);          // The registers hold only the thread.
void jkilnOnDivertedReturn(Transfer& transfer);  // They hold only the result.
void jkilnOnResume(Transfer& transfer);          // They hold the thread and the DeoptimizedFrames.
}

inline const void* addressOf(void (*stub)()) { return reinterpret_cast<const void*>(stub); }

}  // namespace jkiln
