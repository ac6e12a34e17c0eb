#pragma once

#include <jvmti.h>

#include <bit>
#include <cstdint>
#include <utility>

namespace jkiln::jvmti {

// The bits of jvmtiCapabilities, in their order, less the prefixes can_ and generate_.
enum class Capability : uint8_t {
  TagObjects,
  FieldModificationEvents,
  FieldAccessEvents,
  GetBytecodes,
  GetSyntheticAttribute,
  GetOwnedMonitorInfo,
  GetCurrentContendedMonitor,
  GetMonitorInfo,
  PopFrame,
  RedefineClasses,
  SignalThread,
  GetSourceFileName,
  GetLineNumbers,
  GetSourceDebugExtension,
  AccessLocalVariables,
  MaintainOriginalMethodOrder,
  SingleStepEvents,
  ExceptionEvents,
  FramePopEvents,
  BreakpointEvents,
  Suspend,
  RedefineAnyClass,
  GetCurrentThreadCpuTime,
  GetThreadCpuTime,
  MethodEntryEvents,
  MethodExitEvents,
  AllClassHookEvents,
  CompiledMethodLoadEvents,
  MonitorEvents,
  VmObjectAllocEvents,
  NativeMethodBindEvents,
  GarbageCollectionEvents,
  ObjectFreeEvents,
  ForceEarlyReturn,
  GetOwnedMonitorStackDepthInfo,
  GetConstantPool,
  SetNativeMethodPrefix,
  RetransformClasses,
  RetransformAnyClass,
  ResourceExhaustionHeapEvents,
  ResourceExhaustionThreadsEvents,
  EarlyVmstart,
  EarlyClassHookEvents,
  SampledObjectAllocEvents,
  SupportVirtualThreads,
  None,  // Every environment has it.
};

class Capabilities {
 public:
  constexpr Capabilities() = default;
  constexpr Capabilities(std::initializer_list<Capability> all) {
    for (const Capability each : all) {
      bits_ |= uint64_t{1} << std::to_underlying(each);
    }
  }
  static Capabilities of(const jvmtiCapabilities& given) {
    return Capabilities(std::bit_cast<Words>(given).first & kAll);
  }
  static constexpr Capabilities all() { return Capabilities(kAll); }

  bool has(Capability one) const {
    return one == Capability::None || (bits_ >> std::to_underlying(one) & 1) != 0;
  }
  bool hasAnyOf(Capabilities others) const { return (bits_ & others.bits_) != 0; }
  bool hasAllOf(Capabilities others) const { return (bits_ & others.bits_) == others.bits_; }
  constexpr Capabilities operator|(Capabilities other) const { return Capabilities(bits_ | other.bits_); }
  constexpr Capabilities operator-(Capabilities other) const { return Capabilities(bits_ & ~other.bits_); }
  jvmtiCapabilities asStruct() const { return std::bit_cast<jvmtiCapabilities>(Words{bits_, 0}); }

 private:
  struct Words {
    uint64_t first;
    uint64_t second;
  };
  static constexpr uint64_t kAll = (uint64_t{1} << std::to_underlying(Capability::None)) - 1;

  constexpr explicit Capabilities(uint64_t bits) : bits_(bits) {}

  uint64_t bits_ = 0;
};

}  // namespace jkiln::jvmti
