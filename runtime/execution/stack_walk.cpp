#include "runtime/execution/stack_walk.h"

#include <algorithm>

#include "classfile/reference_map.h"
#include "runtime/execution/adapters.h"
#include "runtime/execution/compiled_method.h"
#include "runtime/execution/deoptimization.h"
#include "runtime/threads/thread.h"

namespace jkiln {
namespace {

using classfile::SlotKind;

void visitArguments(Frame& frame, RootVisitor& visitor) {
  Slot* slot = frame.locals;
  for (const classfile::Type type : argumentTypesOf(frame.method)) {
    if (type == classfile::Type::Reference) visitor.visit(slot->object);
    slot += classfile::slotCount(type);
  }
}

void visitSlots(Slot* slots, std::span<const SlotKind> kinds, RootVisitor& visitor) {
  for (size_t index = 0; index < kinds.size(); ++index) {
    if (kinds[index] == SlotKind::Reference) visitor.visit(slots[index].object);
  }
}

// Operands from `calleeLocals` up have become a newer frame's locals, which may hold anything by now.
void visitInterpreted(Frame& frame, const Slot* calleeLocals, RootVisitor& visitor) {
  if (frame.pc == nullptr) {
    visitArguments(frame, visitor);
    return;
  }
  const classfile::FrameKinds kinds = referenceMapOf(frame.method).at(frame.bci());
  visitSlots(frame.locals, kinds.locals, visitor);
  if (frame.hasEmptyStack) return;
  const size_t depth = std::min<size_t>(kinds.stack.size(), calleeLocals - frame.operands());
  visitSlots(frame.operands(), kinds.stack.first(depth), visitor);
}

// The table lists the derived pointers first. They are kept as distances while their bases move.
void visitCompiled(const CompiledFrame& frame, std::span<const ReferenceSlot> slots, RootVisitor& visitor) {
  for (const ReferenceSlot& slot : slots) {
    if (slot.derived == slot.base) {
      visitor.visit(frame.slot<Object*>(slot.base));
    } else {
      frame.slot<uintptr_t>(slot.derived) -= frame.slot<uintptr_t>(slot.base);
    }
  }
  for (const ReferenceSlot& slot : slots) {
    if (slot.derived == slot.base) break;
    frame.slot<uintptr_t>(slot.derived) += frame.slot<uintptr_t>(slot.base);
  }
}

FrameState stateOfScope(const CompiledFrame& frame, uint32_t scope) {
  const SafepointTable& table = frame.code->safepoints;
  size_t depth = 0;
  for (uint32_t outer = table.scope(scope).caller; outer != Scope::kNone; outer = table.scope(outer).caller) {
    ++depth;
  }
  return std::move(table.state(*frame.safepoint).frames[depth]);
}

std::vector<Object*> compiledMonitors(const CompiledFrame& frame, uint32_t scope) {
  const FrameState state = stateOfScope(frame, scope);
  std::vector<Object*> monitors;
  for (const LockState& lock : state.locks) {
    if (!lock.elided) monitors.push_back(readValue(frame, lock.object, {}).object);
  }
  return monitors;
}

}  // namespace

StackWalk::StackWalk(const Thread& thread) : frames_(thread), end_(thread.mountFrame) { enterFrame(); }

StackWalk StackWalk::ofCarrier(const Thread& thread) {
  StackWalk walk(thread);
  if (thread.mountFrame == nullptr) return walk;
  while (!walk.done()) {
    walk.next();
  }
  walk.end_ = nullptr;
  walk.frames_.next();
  walk.enterFrame();
  return walk;
}

void StackWalk::next() {
  const uint32_t caller =
      isCompiled() ? frames_.compiled().code->safepoints.scope(scope_).caller : Scope::kNone;
  if (caller != Scope::kNone) {
    enterScope(caller);
  } else {
    if (!isCompiled()) newerLockCount_ += frames_.interpreted()->lockCount;
    frames_.next();
    enterFrame();
  }
}

FrameRecord* StackWalk::endOfCompiledFrame() const {
  const CompiledFrame& frame = frames_.compiled();
  return isCompiled() && frame.code->safepoints.scope(scope_).caller == Scope::kNone ? frame.framePointer()
                                                                                     : nullptr;
}

void StackWalk::resumeAbove(FrameRecord* callee) {
  frames_.resumeAbove(callee);
  enterFrame();
}

void StackWalk::enterFrame() {
  if (!isCompiled() && frames_.interpreted() == end_) {
    method_ = nullptr;
  } else if (isCompiled()) {
    enterScope(frames_.compiled().safepoint->scope);
  } else {
    method_ = frames_.interpreted()->method;
    bci_ = frames_.interpreted()->bci();
  }
}

void StackWalk::enterScope(uint32_t scope) {
  const CompiledMethod& code = *frames_.compiled().code;
  scope_ = scope;
  method_ = code.methods[code.safepoints.scope(scope).methodIndex];
  bci_ = code.safepoints.scope(scope).bci;
}

std::vector<Object*> StackWalk::monitors() const {
  if (isCompiled()) return compiledMonitors(frames_.compiled(), scope_);
  const auto end = frames_.thread().interpreterLocks.end() - newerLockCount_;
  return {end - frames_.interpreted()->lockCount, end};
}

Object* StackWalk::referenceLocal(uint32_t index) const {
  if (referenceMapOf(method_).at(bci_).local(index) != SlotKind::Reference) return nullptr;
  if (!isCompiled()) return frames_.interpreted()->locals[index].object;
  const FrameState state = stateOfScope(frames_.compiled(), scope_);
  if (index >= state.locals.size() || state.locals[index].kind == StateValue::Kind::VirtualObject)
    return nullptr;
  return readValue(frames_.compiled(), state.locals[index], {}).object;
}

void visitFrameRoots(Thread& thread, RootVisitor& visitor) {
  std::vector<ReferenceSlot> slots;
  const Slot* calleeLocals = freeSlots(thread);
  for (PhysicalFrames frames(thread); !frames.done(); frames.next()) {
    if (frames.isCompiled()) {
      const CompiledFrame& frame = frames.compiled();
      frame.code->safepoints.references(*frame.safepoint, slots);
      visitCompiled(frame, slots, visitor);
    } else {
      visitInterpreted(*frames.interpreted(), calleeLocals, visitor);
      calleeLocals = frames.interpreted()->locals;
    }
  }
}

}  // namespace jkiln
