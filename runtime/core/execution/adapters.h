#pragma once

#include <memory>
#include <span>

#include "runtime/core/execution/deoptimization.h"
#include "runtime/model/member.h"
#include "runtime/model/slot.h"

// Calls between the tiers: one adapter each way, driven by the callee's signature. The way back into the
// interpreter is jkilnInterpreterEntry.
namespace jkiln {

// How a call of compiled code ended: with `frames` for the caller to interpret, else with an exception
// pending in the thread, else with `result`.
struct CompiledOutcome {
  Slot result = 0;
  std::unique_ptr<DeoptimizedFrames> frames;
};

// `registers` and `stack` have the arguments that follow the thread and the method.
CompiledOutcome enterCompiled(Thread& thread, Method* method, const void* entry, Registers& registers,
                              std::span<const uint64_t> stack);

// `arguments` are laid out as locals. They are cleared, with the slot after them, where a method handle's
// MemberName was: the caller's frame still counts them as its operands.
CompiledOutcome callCompiled(Thread& thread, Method* method, const void* entry, Slot* arguments);

// On-stack replacement. Pops the newest frame, which is at the code's loop header, and runs the rest of it.
CompiledOutcome replaceFrame(Thread& thread, CompiledMethod& code, const Slot* stackTop);

}  // namespace jkiln
