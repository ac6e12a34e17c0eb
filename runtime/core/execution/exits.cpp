#include "runtime/core/execution/exits.h"

#include <memory>
#include <ranges>

#include "runtime/base/event_log.h"
#include "runtime/code/code_registry.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/hooks.h"
#include "runtime/code/tiers.h"
#include "runtime/code/witness.h"
#include "runtime/core/execution/deoptimization.h"
#include "runtime/core/execution/deoptimization_log.h"
#include "runtime/core/execution/deoptimization_stress.h"
#include "runtime/core/execution/frame_edits.h"
#include "runtime/core/execution/stubs.h"

namespace jkiln {
namespace {

DeoptReason reasonFor(Exit::Cause cause, const CompiledFrame& frame, const DeoptState& state) {
  if (cause == Exit::Cause::FailedGuard) return state.reason;
  if (cause == Exit::Cause::Exception) return DeoptReason::Exception;
  const CompiledMethod* loopCode = findOsrCode(frame.code->method, state.frames.front().bci);
  const bool isSurpassed = loopCode != nullptr && loopCode->level > frame.code->level;
  return frame.code->isRetired || isSurpassed || !the<DeoptimizationStress>().isOn()
             ? DeoptReason::Invalidated
             : DeoptReason::Stress;
}

uint64_t blamedContext(const CompiledMethod& code, const DeoptState& state, DeoptReason reason) {
  const uint32_t frames = framesBlamedFor(reason);
  // The root's caller may be any.
  if (state.frames.size() == 1 && reason != DeoptReason::ContextGuess) return kEveryContext;
  uint64_t key = kEveryContext;
  for (const DeoptFrame& frame : state.frames | std::views::reverse | std::views::take(frames)) {
    key = contextKey(*code.methods[frame.methodIndex], frame.bci, key);
  }
  return key;
}

// Makes sure that the same guess is not made again.
void learnFrom(Thread& thread, CompiledMethod& code, const DeoptState& state, DeoptReason reason) {
  const DeoptFrame& site = state.frames.back();
  tellWitnesses(Topic::Deoptimizations, &Witness::deoptimized, thread, code, site, nameOf(reason));
  if (reason == DeoptReason::Invalidated || reason == DeoptReason::Stress) return;
  code.bodies[site.methodIndex]->recordFailure(site.bci, reason, blamedContext(code, state, reason));
  if (code.exits++ >= code.toleratedExits) the<CodeRegistry>().retire(&code, nameOf(reason));
}

}  // namespace

void Exit::jump(const void* target, void* stackPointer, void* framePointer, const void* result) {
  transfer_.registers.integers[0] = reinterpret_cast<uint64_t>(&thread_);
  transfer_.target = target;
  transfer_.stackPointer = stackPointer;
  transfer_.framePointer = framePointer;
  transfer_.result = reinterpret_cast<uint64_t>(result);
}

void Exit::unwind(bool hasCallerEnded) {
  if (!hasCallerEnded && caller().code != nullptr) reportThrow(thread_);
  // A debugger learns of frames that end, and of handlers, only from the interpreter.
  const bool isDebugged = hooksFor(Hook::Watching) != nullptr;
  CompiledFrame frame = caller();
  while (frame.code != nullptr && frame.safepoint->handlerOffset == Safepoint::kNoHandler) {
    if (frame.isDiverted) {
      if (isDebugged && !hasCallerEnded) return deoptimizeCaller(Cause::Diverted);
      forgetDiversion(thread_, frame);
      dropEditsUpTo(thread_, frame.framePointer());
    }
    hasCallerEnded = false;
    link_.record = frame.framePointer();
    frame = caller();
  }
  if (frame.code == nullptr) {
    jump(addressOf(jkilnEnterAbandoned), frame.callee + 1, frame.framePointer(), nullptr);
  } else if (frame.safepoint->handlerOffset == Safepoint::kDeoptimizeOnThrow) {
    deoptimizeCaller(Cause::Exception);
  } else if (frame.isDiverted || hooksFor(Hook::Catches) != nullptr) {
    deoptimizeCaller(Cause::Diverted);
  } else {
    jump(&frame.code->code[frame.safepoint->handlerOffset], frame.callee + 1, frame.framePointer(), nullptr);
  }
}

void Exit::deoptimizeCaller(Cause cause) {
  const CompiledFrame frame = caller();
  const DeoptState state = frame.code->safepoints.state(*frame.safepoint);
  const DeoptReason reason = reasonFor(cause, frame, state);
  if (Event::enabled(EventKind::Deoptimized)) logDeoptimization(frame, state, reason);
  learnFrom(thread_, *frame.code, state, reason);
  const DeoptimizedFrames* frames = copyOutFrames(thread_, frame, state, transfer_.registers).release();
  // Rebuilding objects may have stopped for a safepoint, which may have diverted the frame.
  if (caller().isDiverted) forgetDiversion(thread_, frame);
  dropEditsUpTo(thread_, frame.framePointer());

  FrameRecord* record = frame.framePointer();
  if (record->returnAddress == addressOf(jkilnEnterReturned)) {
    // The interpreter that made the call takes the frames, so leaving and re-entering code never nests.
    jump(addressOf(jkilnEnterAbandoned), record + 1, record->caller, frames);
  } else {
    jump(addressOf(jkilnResumeEntry), record, record, frames);
  }
}

void jkilnOnUnwind(Transfer& transfer) { Exit(Exit::threadOf(transfer), transfer).finish(Thrown{}); }

void jkilnOnDivertedReturn(Transfer& transfer) {
  // No register survives a call, so this is the one way in from Java code that is not handed the thread.
  Exit(*Thread::current(), transfer).deoptimizeCaller(Exit::Cause::Diverted);
}

void jkilnOnResume(Transfer& transfer) {
  Thread& thread = Exit::threadOf(transfer);
  std::unique_ptr<DeoptimizedFrames> frames(
      reinterpret_cast<DeoptimizedFrames*>(transfer.registers.integers[1]));
  Exit exit(thread, transfer);
  exit.finish(tiers().interpreter->resume(thread, std::move(frames)));
}

}  // namespace jkiln
