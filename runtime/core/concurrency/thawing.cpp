#include "runtime/core/concurrency/thawing.h"

#include <memory>
#include <ranges>

#include "classfile/instruction.h"
#include "runtime/code/tiers.h"
#include "runtime/core/concurrency/freezing.h"
#include "runtime/core/execution/adapters.h"
#include "runtime/core/execution/deoptimization_stress.h"
#include "runtime/core/execution/exits.h"
#include "runtime/core/execution/stack_limits.h"
#include "runtime/core/execution/stubs.h"

// A yield skips these functions' frames, so they own nothing while Java code runs. Nothing collects between
// the end of one Java frame and the thawing of the next, for the result may be a reference.
namespace jkiln {
namespace {

struct ThawRequest {
  const FrozenStack& stack;
  const FrozenRecord& record;
  Throws<Slot> outcome;
};

// The arguments of jkilnThawEntry, after the thread and the method.
constexpr size_t kFrameBytesRegister = 2;
constexpr size_t kRequestRegister = 3;

Throws<Slot> resumeCompiled(Thread& thread, const ThawRequest& request) {
  Registers registers;
  registers.integers[kFrameBytesRegister] = request.record.frameWords() * sizeof(uint64_t);
  registers.integers[kRequestRegister] = reinterpret_cast<uint64_t>(&request);
  return finishCompiled(thread, enterCompiled(thread, request.record.code().method, addressOf(jkilnThawEntry),
                                              registers, request.record.stackArguments()));
}

// Newest first: that frame, and under a debugger all its callers that are interpreted too and that fit.
std::vector<FrozenRecord> takenTogether(const Thread& thread, const FrozenStack& stack, FrozenRecord record) {
  std::vector<FrozenRecord> records = {record};
  const Slot* end = freeSlots(thread) + record.body().frameSlots;
  while (isDebuggerPresent() && record.start() != FrozenStack::kBottom) {
    record = stack.recordBelow(record.start());
    if (record.isCompiled() || record.resume() != Resume::AfterCall) break;
    end += record.body().frameSlots;
    if (end > thread.valueStackLimit) break;
    records.push_back(record);
  }
  return records;
}

std::unique_ptr<DeoptimizedFrames> thawInterpreted(const Thread& thread, const ThawRequest& request) {
  auto frames = std::make_unique<DeoptimizedFrames>();
  const std::vector<FrozenRecord> records = takenTogether(thread, request.stack, request.record);
  for (const FrozenRecord& record : std::views::reverse(records)) {
    const InterpretedState state = record.appendState(frames->values);
    frames->frames.push_back({.body = state.body,
                              .bci = state.bci,
                              .lockCount = static_cast<uint16_t>(state.locks.size()),
                              .localCount = static_cast<uint16_t>(state.locals.size()),
                              .stackCount = static_cast<uint32_t>(state.operands.size())});
  }
  request.stack.popDownTo(records.back());

  frames->resume = request.record.resume();
  if (frames->resume == Resume::AfterCall && !request.outcome.threw()) {
    const MethodBody& body = request.record.body();
    const classfile::Instruction invoke = classfile::decode(body.code.bytes, request.record.bci());
    const classfile::Type type = classfile::stackEffect(invoke, body.pool.symbols()).pushed;
    for (uint32_t slot = 0; slot < classfile::slotCount(type); ++slot) {
      frames->push(request.outcome.value());
    }
  }
  return frames;
}

}  // namespace

void jkilnOnThaw(Transfer& transfer) {
  Thread& thread = Exit::threadOf(transfer);
  const auto& request = *reinterpret_cast<const ThawRequest*>(transfer.registers.integers[kRequestRegister]);
  const CompiledFrame frame = request.record.restoreAbove(&transfer.record);
  frame.slot<Thread*>(frame.code->safepoints.threadSlot().value_or(0)) = &thread;
  request.stack.popDownTo(request.record);

  Exit exit(thread, transfer);
  if (frame.code->isInvalid || isDebuggerPresent()) divert(thread, frame);
  stressDeoptimization(thread);
  exit.finish(request.outcome);
}

Throws<> thawAndRun(Thread& thread, const FrozenCallers& frozen, Throws<Slot> outcome) {
  while (!frozen.stack().isEmpty()) {
    const FrozenStack stack = frozen.stack();
    const FrozenRecord record = stack.newest();
    const ThawRequest request{.stack = stack, .record = record, .outcome = outcome};
    outcome = record.isCompiled() ? resumeCompiled(thread, request)
                                  : tiers().interpreter->resume(thread, thawInterpreted(thread, request));
  }
  TRY(outcome);
  return {};
}

}  // namespace jkiln
