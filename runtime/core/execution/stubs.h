#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/abi/transfer.h"

// The machine code that joins compiled code and C++. Each CPU's folder has the stubs, and these functions.
namespace jkiln {

namespace cpu {
// How many integer arguments preserve_none passes in registers.
extern const size_t kIntegerRegisters;

// As jkilnRuntimeEntry, in LLVM's preserve_all convention: the caller's values stay in their registers, and
// meanwhile lie at fixed distances below its frame. Null on a CPU that has registers to spare.
const void* preservingEntry();
// The place among the Transfer's integers from which that entry loads the result register.
extern const size_t kPreservedResultRegister;

}  // namespace cpu

// Whether a value of the type travels in a floating register.
constexpr bool isFloating(classfile::Type type) {
  return type == classfile::Type::Float || type == classfile::Type::Double;
}

extern "C" {

// Calls compiled code. True if it returned; false if control came back through jkilnEnterAbandoned, with the
// Transfer's result in the first integer register.
bool jkilnEnterCompiled(Registers* registers, const void* entry, const uint64_t* stackArguments,
                        size_t count);

// The entry of a method that has no compiled code: it carries a call from compiled code to the interpreter.
void jkilnInterpreterEntry();

// Called as a method is, with a RuntimeCall in place of the Method*.
void jkilnRuntimeEntry();

// Called as a method is, with only the thread. It throws the pending exception in its caller.
void jkilnUnwindEntry();

// Called as a method is, with a number of bytes and a pointer. It makes a frame of that size, and from that
// calls an exit stub.
void jkilnThawEntry();

// Places to jump to, which are not functions.
void jkilnEnterReturned();   // The return address of the call in jkilnEnterCompiled.
void jkilnEnterAbandoned();  // With the frame pointer of jkilnEnterCompiled.
void jkilnDivertedReturn();  // Stands in for a return address.
void jkilnResumeEntry();     // With both pointers at a FrameRecord, which it takes over as an exit stub.

// For runtime/services/foreign/upcall_stubs.cpp. A copy of the first jumps to the second, which is as a C
// function of any prototype.
void jkilnUpcallTrampoline();
void jkilnUpcallEntry();

// What the exit stubs call.
void jkilnOnInterpreterCall(Transfer& transfer);
void jkilnOnRuntimeCall(Transfer& transfer);
void jkilnOnPreservingCall(Transfer& transfer);
void jkilnOnUnwind(Transfer& transfer);          // The registers hold only the thread.
void jkilnOnDivertedReturn(Transfer& transfer);  // They hold only the result.
void jkilnOnResume(Transfer& transfer);          // They hold the thread and the DeoptimizedFrames.
void jkilnOnThaw(Transfer& transfer);            // They hold the thread, and the pointer in its place.
}

inline const void* addressOf(void (*stub)()) { return reinterpret_cast<const void*>(stub); }

}  // namespace jkiln
