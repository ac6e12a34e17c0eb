#pragma once

#include <memory>
#include <span>

#include "runtime/code/tiers.h"
#include "runtime/core/execution/deoptimization.h"
#include "runtime/core/execution/stubs.h"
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

// Null unless the thread can call compiled code for the method at once. The entry is all that a call needs,
// and the rest of the code's record is seldom in the cache.
inline const void* compiledEntryFor(const Thread& thread, const Method& method) {
  const void* entry = method.entry.load(std::memory_order_acquire);
  const bool isCompiled = entry != addressOf(jkilnInterpreterEntry) && method.kind == MethodKind::Bytecode;
  return isCompiled && thread.watch == Watch::None ? entry : nullptr;
}

// `registers` and `stack` have the arguments that follow the thread and the method.
CompiledOutcome enterCompiled(Thread& thread, Method* method, const void* entry, Registers& registers,
                              std::span<const uint64_t> stack);

// `arguments` are laid out as locals. They are cleared, with the slot after them, where a method handle's
// MemberName was: the caller's frame still counts them as its operands.
CompiledOutcome callCompiled(Thread& thread, Method* method, const void* entry, Slot* arguments);

// With one Slot for each of the method's `types`, as in calls.h.
Throws<Slot> callCompiledFromCpp(Thread& thread, Method* method, const void* entry,
                                 std::span<const classfile::Type> types, const Slot* arguments);

// For a caller that is not the interpreter.
inline Throws<Slot> finishCompiled(Thread& thread, CompiledOutcome outcome) {
  if (outcome.frames) return tiers().interpreter->resume(thread, std::move(outcome.frames));
  if (thread.exception != nullptr) return Thrown{};
  return outcome.result;
}

// On-stack replacement. Pops the newest frame, which is at the code's loop header, and runs the rest of it.
CompiledOutcome replaceFrame(Thread& thread, CompiledMethod& code, const Slot* stackTop);

}  // namespace jkiln
