#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/abi/null_fault.h"
#include "runtime/abi/safepoint_table.h"
#include "runtime/abi/source_map.h"
#include "runtime/base/level.h"
#include "runtime/model/class.h"
#include "runtime/model/method_body.h"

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

struct CompiledMethod {
  static constexpr uint32_t kNotOsr = UINT32_MAX;
  // Code starts at a multiple of this, and no two methods share a granule.
  static constexpr size_t kGranuleBytes = 128;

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
  std::vector<const MethodBody*> bodies;  // By the same index, for the methods that scopes name. Else null.
  std::vector<const Method*> embodied;    // Those whose work it does: its own, inlined ones and intrinsics.
  std::vector<Class*> classes;
  std::vector<Assumption*> assumptions;
  SafepointTable safepoints;
  std::vector<NullFault> nullFaults;
  SourceMap sourceMap;

  // The runtime's own.
  std::atomic<bool> isRetired = false;
  std::atomic<bool> isInvalid = false;  // It is retired, and no frame may run another instruction of it.
  std::atomic<bool> isDormant = false;
  std::atomic<bool> isOnStack = false;  // Only while the world is stopped to release code.
  uint32_t idleSweeps = 0;              // See CodeRegistry::sweep.
  std::atomic<uint32_t> exits = 0;
  std::atomic<uint32_t> resolverCalls = 0;
  std::atomic<uint32_t> samplesSinceRetired = 0;
  // The time of its samples that the scheduler has been told of, and the rest.
  std::atomic<uint64_t> reportedMicros = 0;
  std::atomic<uint64_t> unreportedMicros = 0;
  std::atomic<CompiledMethod*> nextOsr = nullptr;
  // A weak global slot, once a frame of the code has been frozen. Each frozen frame refers to the object in
  // it, which refers to the code's classes. The code is not freed while that object lives.
  std::atomic<Object**> keeperSlot = nullptr;

  bool isOsr() const { return osrBci != kNotOsr; }
  Object* keeper() const {
    Object** slot = keeperSlot.load(std::memory_order_acquire);
    return slot != nullptr ? std::atomic_ref(*slot).load(std::memory_order_acquire) : nullptr;
  }

  template <typename Visit>
  void forEachClassUsed(Visit visit) const {
    visit(method->holder);
    std::ranges::for_each(classes, visit);
    for (const Method* named : methods) {
      visit(named->holder);
    }
    for (const Method* inlined : embodied) {
      visit(inlined->holder);
    }
  }
};

CompiledMethod* findOsrCode(const Method* method, uint32_t bci);

}  // namespace jkiln
