#include "runtime/code/stack_walk.h"

#include <algorithm>

#include "classfile/instruction.h"
#include "classfile/reference_map.h"
#include "runtime/code/compiled_method.h"
#include "runtime/threads/thread.h"

namespace jkiln {
namespace {

using classfile::SlotKind;

size_t depthOfScope(const SafepointTable& table, uint32_t scope) {
  size_t depth = 0;
  for (uint32_t outer = table.scope(scope).caller; outer != Scope::kNone; outer = table.scope(outer).caller) {
    ++depth;
  }
  return depth;
}

DeoptFrame stateOfScope(const CompiledFrame& frame, uint32_t scope) {
  const SafepointTable& table = frame.code->safepoints;
  return std::move(table.state(*frame.safepoint).frames[depthOfScope(table, scope)]);
}

std::vector<Object*> compiledMonitors(const CompiledFrame& frame, uint32_t scope) {
  const DeoptFrame state = stateOfScope(frame, scope);
  std::vector<Object*> monitors;
  for (const LockState& lock : state.locks) {
    if (!lock.elided) monitors.push_back(readValue(frame, lock.object, {}).object);
  }
  return monitors;
}

std::vector<StackWalk::TypedSlot> interpretedSlots(const Slot* values, std::span<const SlotKind> kinds) {
  std::vector<StackWalk::TypedSlot> slots;
  for (const SlotKind kind : kinds) {
    slots.push_back({kind == SlotKind::Reference, kind == SlotKind::Dead ? Slot(0) : *values});
    ++values;
  }
  return slots;
}

std::vector<StackWalk::TypedSlot> compiledSlots(const CompiledFrame& frame, std::span<const StateValue> state,
                                                std::span<const SlotKind> kinds) {
  std::vector<Slot> values(kinds.size(), Slot(0));
  for (size_t index = 0; index < std::min(kinds.size(), state.size()); ++index) {
    if (state[index].kind != StateValue::Kind::VirtualObject)
      values[index] = readValue(frame, state[index], {});
  }
  return interpretedSlots(values.data(), kinds);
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
    body_ = nullptr;
  } else if (isCompiled()) {
    enterScope(frames_.compiled().safepoint->scope);
  } else {
    body_ = frames_.interpreted()->body;
    bci_ = frames_.interpreted()->bci();
  }
}

void StackWalk::enterScope(uint32_t scope) {
  const CompiledMethod& code = *frames_.compiled().code;
  scope_ = scope;
  body_ = code.bodies[code.safepoints.scope(scope).methodIndex];
  bci_ = code.safepoints.scope(scope).bci;
}

std::vector<Object*> StackWalk::monitors() const {
  if (isCompiled()) return compiledMonitors(frames_.compiled(), scope_);
  const auto end = frames_.thread().interpreterLocks.end() - newerLockCount_;
  return {end - frames_.interpreted()->lockCount, end};
}

Object* StackWalk::referenceLocal(uint32_t index) const {
  const TypedSlot local = locals()[index];
  return local.isReference ? local.value.object : nullptr;
}

std::vector<StackWalk::TypedSlot> StackWalk::locals() const {
  if (method()->kind != MethodKind::Bytecode) return {};
  const std::span<const SlotKind> kinds = body_->referenceMap().at(bci_).locals;
  std::vector<TypedSlot> slots =
      isCompiled() ? compiledSlots(frames_.compiled(), stateOfScope(frames_.compiled(), scope_).locals, kinds)
                   : interpretedSlots(frames_.interpreted()->locals, kinds);
  slots.resize(body_->code.maxLocals, {false, Slot(0)});
  return slots;
}

std::vector<StackWalk::TypedSlot> StackWalk::operands() const {
  if (method()->kind != MethodKind::Bytecode) return {};
  std::span<const SlotKind> kinds = body_->referenceMap().at(bci_).stack;
  const classfile::Instruction instruction = classfile::decode(body_->code.bytes, bci_);
  if (classfile::isInvoke(instruction.op))
    kinds =
        kinds.first(kinds.size() - classfile::stackEffect(instruction, body_->pool.symbols()).poppedSlots);
  if (isCompiled())
    return compiledSlots(frames_.compiled(), stateOfScope(frames_.compiled(), scope_).stack, kinds);
  Frame& frame = *frames_.interpreted();
  return frame.hasEmptyStack ? std::vector<TypedSlot>() : interpretedSlots(frame.operands(), kinds);
}

size_t StackWalk::inlineDepth() const { return depthOfScope(frames_.compiled().code->safepoints, scope_); }

}  // namespace jkiln
