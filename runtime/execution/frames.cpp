#include "runtime/execution/frames.h"

#include <algorithm>

#include "classfile/reference_map.h"
#include "runtime/execution/compiled_method.h"
#include "runtime/execution/stubs.h"
#include "runtime/loading/loading.h"
#include "runtime/threads/thread.h"

namespace jkiln {

CompiledFrame CompiledFrame::above(const Thread& thread, FrameRecord* callee) {
  CompiledFrame frame{.callee = callee};
  const void* address = callee->returnAddress;
  if (address == addressOf(jkilnEnterReturned)) return frame;
  if (address == addressOf(jkilnDivertedReturn)) {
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

const classfile::ReferenceMap& referenceMapOf(Method* method) {
  const classfile::ReferenceMap* map = method->referenceMap.load(std::memory_order_acquire);
  if (map == nullptr) {
    map = classfile::ReferenceMap::build(*method->info, *method->code, method->holder->file->pool,
                                         classfile::Allocator::of(arenaOf(method->holder)));
    if (map == nullptr) fatal("{} was not verified, and its code is inconsistent", method->fullName());
    method->referenceMap.store(map, std::memory_order_release);
  }
  return *map;
}

}  // namespace jkiln
