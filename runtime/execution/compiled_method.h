#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/execution/level.h"
#include "runtime/execution/safepoint_table.h"
#include "runtime/execution/tiers.h"
#include "runtime/loading/class.h"

// Installed machine code, and its life: installed, retired (no new call reaches it), released.
//
// The calling convention is preserve_none. A method takes the Thread*, its own Method*, and then its Java
// arguments as i32, i64, float, double or a full address; narrow integers are ints, both ways. Callers go
// through Method::entry, which they load with no safepoint between the load and the call. A frame starts with
// a FrameRecord, and its stack pointer is a fixed distance below that at every call.
//
// Code for on-stack replacement takes the Thread*, the Method* and a Slot* to the interpreter's values: all
// locals, then the operand stack, then the monitors held, oldest first. It reads them all before its first
// safepoint, and then owns the activation: it leaves those monitors, and returns the method's result.
namespace jkiln {

class Thread;

struct CompiledMethod {
  static constexpr uint32_t kNotOsr = UINT32_MAX;
  // Code starts at a multiple of this, and no two methods share a granule.
  static constexpr size_t kGranuleBytes = 128;

  // A load or store that stands in for a null check, and where to go on if it faults.
  struct NullFault {
    uint32_t faultOffset;
    uint32_t handlerOffset;
  };

  Method* method = nullptr;
  uint32_t osrBci = kNotOsr;
  uint32_t id = 0;
  Level level = Level::Llvm;
  // So many frames may leave it by a failed guess before it is retired.
  uint32_t toleratedExits = 0;
  std::span<const uint8_t> code;  // Offsets count from its start.
  const void* entry = nullptr;
  std::span<Object*> constants;  // Roots, which the code loads.
  std::vector<Method*> methods;
  std::vector<Class*> classes;
  std::vector<Assumption*> assumptions;
  SafepointTable safepoints;
  std::vector<NullFault> nullFaults;

  // The runtime's own.
  std::atomic<bool> isRetired = false;
  std::atomic<bool> isDormant = false;
  std::atomic<uint32_t> exits = 0;
  std::atomic<uint32_t> resolverCalls = 0;
  std::atomic<uint32_t> samplesSinceRetired = 0;
  std::atomic<CompiledMethod*> nextOsr = nullptr;

  bool isOsr() const { return osrBci != kNotOsr; }
};

// Tells the runtime where all compiled code will lie. Once, before the first is installed.
void registerCodeRange(const void* start, size_t bytes);
size_t codeRangeBytes();
size_t installedCodeBytes();
// Null if `address` is not in installed code. Safe in a signal handler.
CompiledMethod* findCode(const void* address);

// Makes the code reachable, and retires what it replaces. The thread is in the Java state, and has been since
// it filled `constants`. False, with nothing done, if an assumption no longer holds or there is code of a
// higher level.
[[nodiscard]] bool installCode(CompiledMethod* code);
CompiledMethod* findOsrCode(const Method* method, uint32_t bci);
// Calls go back to the interpreter, while frames that are running the code go on. Any thread state. Returns
// false if it was already retired.
bool retireCode(CompiledMethod* code, std::string_view reason, Retirement cause = Retirement::Failed);

// Code keeps no counts, so to learn whether it is still used it is put to sleep: the next call comes by way
// of the interpreter's entry, and wakes it.
void makeDormant(CompiledMethod& code);
void awaken(CompiledMethod& code);

class StoppedWorld;
// Hands retired code that no frame is running to Compiler::release. Collections call it, and a full cache.
void releaseRetiredCode(const StoppedWorld& world);
void visitCodeRoots(RootVisitor& visitor);
// Retired code too, until it is released. The world is stopped.
std::vector<CompiledMethod*> installedCode();

// For the handler of SIGSEGV. True if the fault was a null check, and `context` now leads to its handler.
bool handleNullFault(void* context);

}  // namespace jkiln
