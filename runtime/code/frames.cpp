#include "runtime/code/frames.h"

#include <algorithm>

#include "classfile/reference_map.h"
#include "runtime/code/code_registry.h"
#include "runtime/threads/thread.h"

namespace jkiln {

CompiledFrame CompiledFrame::above(const Thread& thread, FrameRecord* callee) {
  CompiledFrame frame{.callee = callee};
  const void* address = callee->returnAddress;
  if (address == tiers().stubs.enterReturned) return frame;
  if (address == tiers().stubs.divertedReturn) {
    frame.isDiverted = true;
    address = thread.divertedReturns.originalOf(callee->caller);
  }
  // A call that never returns may be the code's last instruction.
  const auto* afterCall = static_cast<const uint8_t*>(address);
  frame.code = findCode(afterCall - 1);
  if (frame.code == nullptr) fatal("the return address {} is in no compiled method", address);
  const auto offset = static_cast<uint32_t>(afterCall - frame.code->code.data());
  frame.safepoint = frame.code->safepoints.find(offset);
  if (frame.safepoint == nullptr) fatal("no safepoint at {} in {}", offset, frame.code->method->fullName());
  return frame;
}

PhysicalFrames::PhysicalFrames(const Thread& thread)
    : thread_(&thread), frame_(thread.topFrame), exit_(thread.topExit) {
  enterExit();
}

void PhysicalFrames::next() {
  if (isCompiled()) return resumeAbove(compiled_.framePointer());
  frame_ = frame_->caller;
  enterExit();
}

void PhysicalFrames::resumeAbove(FrameRecord* callee) {
  compiled_ = CompiledFrame::above(*thread_, callee);
  enterExit();
}

void PhysicalFrames::enterExit() {
  while (!isCompiled() && exit_ != nullptr && exit_->olderFrame == frame_) {
    compiled_ = CompiledFrame::above(*thread_, exit_->record);
    exit_ = exit_->previous;
  }
}

Method* runningNativeOf(const Thread& thread) {
  const CompiledExit* exit = thread.topExit;
  if (exit != nullptr && exit->olderFrame == thread.topFrame) return exit->foreignCallee;
  const Frame* frame = thread.topFrame;
  return frame != nullptr && frame->method()->kind == MethodKind::Native ? frame->method() : nullptr;
}

Slot readValue(const CompiledFrame& frame, StateValue value, std::span<const Global> objects) {
  switch (value.kind) {
    case StateValue::Kind::Dead: return 0;
    case StateValue::Kind::Constant: return value.payload;
    case StateValue::Kind::Stack32: return frame.slot<int32_t>(static_cast<int32_t>(value.payload));
    case StateValue::Kind::Stack64: return frame.slot<int64_t>(static_cast<int32_t>(value.payload));
    case StateValue::Kind::StackVector: break;
    case StateValue::Kind::HeapConstant: return frame.code->constants[value.payload];
    case StateValue::Kind::VirtualObject: return objects[value.payload].get();
  }
  return 0;
}

void addBasesToDerived(const CompiledFrame& frame) {
  frame.code->safepoints.forEachReference(*frame.safepoint, [&](ReferenceSlot slot) {
    if (slot.derived != slot.base) frame.slot<uintptr_t>(slot.derived) += frame.slot<uintptr_t>(slot.base);
  });
}

void divert(Thread& thread, const CompiledFrame& frame) {
  if (frame.isDiverted) return;
  thread.divertedReturns.add(frame.framePointer(), frame.callee->returnAddress);
  frame.callee->returnAddress = tiers().stubs.divertedReturn;
}

void divertInvalidFrames(Thread& thread) {
  for (PhysicalFrames frames(thread); !frames.done(); frames.next()) {
    if (frames.isCompiled() && frames.compiled().code->isInvalid) divert(thread, frames.compiled());
  }
}

void forgetDiversion(Thread& thread, const CompiledFrame& frame) {
  thread.divertedReturns.forget(frame.framePointer());
}

}  // namespace jkiln
