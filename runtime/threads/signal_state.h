#pragma once

#include <atomic>
#include <csetjmp>
#include <cstdint>
#include <ctime>

// What signal handlers leave for the next poll of the thread that they interrupted.

namespace jkiln {

struct CompiledMethod;
struct Frame;
struct Method;

struct Sample {
  enum class Place : uint8_t { Interpreter, Compiled, Native, Runtime };

  Place place = Place::Runtime;
  Method* method = nullptr;        // Null in the runtime.
  CompiledMethod* code = nullptr;  // For Place::Compiled.
  uint32_t micros = 0;             // The time that it stands for.

  // Where the thread was: a bytecode index in the interpreter, and else an offset in `code`.
  uint32_t offset = 0;
  // For Place::Compiled.
  uintptr_t framePointer = 0;
  const void* returnAddress = nullptr;  // Beside that. It is not to be trusted.
  // The newest interpreted frame among the method's callers, and where that was.
  const Frame* olderFrame = nullptr;
  uint32_t olderBci = 0;
};

// See runtime/code/sampling.h.
struct SamplingState {
  timer_t timer{};
  std::atomic<bool> hasTimer = false;
  Sample pending;
  std::atomic<uint32_t> pendingMicros = 0;  // While it is zero, the signal handler may write `pending`.
};

namespace cpu {

// A register that has been moved for the time of one instruction.
struct Detour {
  int registerIndex = -1;
  uint64_t original = 0;
  uint64_t moved = 0;
};

}  // namespace cpu

// See runtime/core/execution/mapped_faults.h.
struct MappedFaultState {
  sigjmp_buf* exit = nullptr;  // Of the guarded access that is under way.
  std::atomic<bool> isPending = false;
  uint32_t javaCallDepth = 0;  // At the fault.
  cpu::Detour detour;
};

}  // namespace jkiln
