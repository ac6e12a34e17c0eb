#pragma once

#include <cstddef>

// What jkiln refuses though the format allows it, to bound the time and memory that one class can take.
// docs/limits.md lists these beside the most that real classes were seen to need.
namespace jkiln::classfile {

inline constexpr size_t kMaxClassBytes = size_t{128} << 20;
// The sum of the lengths of one method's handler ranges, which bounds its edges of control flow.
inline constexpr size_t kMaxHandlerCoverage = size_t{1} << 23;
// The locals that hold return addresses in one method.
inline constexpr size_t kMaxReturnAddressLocals = 256;

// A step compares or copies one slot, or follows one superclass.
inline constexpr size_t kVerifierStepsPerClass = size_t{1} << 24;
inline constexpr size_t kVerifierStepsPerCodeByte = 1024;
// The slots of the frames that the verifier keeps for one method.
inline constexpr size_t kMaxKeptSlots = size_t{1} << 23;
// The slots of the frames at all instructions of one method, which bounds its reference map.
inline constexpr size_t kMaxFrameArea = size_t{1} << 28;

}  // namespace jkiln::classfile
