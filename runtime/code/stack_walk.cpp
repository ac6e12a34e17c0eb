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

StackWalk::StackWalk(const Thread& thread)
    : frames_(thread), end_(thread.mountFrame), nextCallers_(thread.frozenCallers) {
  enterFrame();
}

StackWalk::StackWalk(const FrozenCallers& frozen) : nextCallers_(&frozen) { enterFrame(); }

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
  const uint32_t caller = code_ != nullptr ? code_->safepoints.scope(scope_).caller : Scope::kNone;
  if (caller != Scope::kNone) return enterScope(caller);
  if (isFrozen()) {
    frozenEnd_ = frozen_->stack().recordBelow(frozenEnd_).start();
  } else {
    if (!isCompiled()) newerLockCount_ += frames_.interpreted()->lockCount;
    frames_.next();
  }
  enterFrame();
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
  code_ = frames_.compiled().code;
  if (isCompiled()) return enterScope(frames_.compiled().safepoint->scope);
  if (nextCallers_ != nullptr && nextCallers_->base == frames_.interpreted()) {
    frozen_ = std::exchange(nextCallers_, nextCallers_->outer);
    frozenEnd_ = frozen_->stack().top();
  }
  if (isFrozen() && frozenEnd_ != FrozenStack::kBottom) return enterFrozenFrame();
  frozen_ = nullptr;
  if (frames_.interpreted() == end_) {
    body_ = nullptr;
  } else {
    body_ = frames_.interpreted()->body;
    bci_ = frames_.interpreted()->bci();
  }
}

void StackWalk::enterFrozenFrame() {
  const FrozenRecord record = frozen_->stack().recordBelow(frozenEnd_);
  if (record.isCompiled()) {
    code_ = &record.code();
    enterScope(record.safepoint().scope);
  } else {
    body_ = &record.body();
    bci_ = record.bci();
  }
}

void StackWalk::enterScope(uint32_t scope) {
  scope_ = scope;
  body_ = code_->bodies[code_->safepoints.scope(scope).methodIndex];
  bci_ = code_->safepoints.scope(scope).bci;
}

CompiledFrame StackWalk::compiledFrame(std::vector<Slot>& memory) const {
  return isFrozen() ? frozen_->stack().recordBelow(frozenEnd_).restoreIn(memory) : frames_.compiled();
}

InterpretedState StackWalk::frozenState(std::vector<Slot>& memory) const {
  return frozen_->stack().recordBelow(frozenEnd_).appendState(memory);
}

std::vector<Object*> StackWalk::monitors() const {
  std::vector<Slot> memory;
  if (code_ != nullptr) return compiledMonitors(compiledFrame(memory), scope_);
  if (isFrozen()) {
    std::vector<Object*> objects;
    std::ranges::transform(frozenState(memory).locks, std::back_inserter(objects),
                           [](Slot lock) { return lock.object; });
    return objects;
  }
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
  std::vector<Slot> memory;
  std::vector<TypedSlot> slots;
  if (code_ != nullptr) {
    const CompiledFrame frame = compiledFrame(memory);
    slots = compiledSlots(frame, stateOfScope(frame, scope_).locals, kinds);
  } else {
    slots = interpretedSlots(isFrozen() ? frozenState(memory).locals.data() : frames_.interpreted()->locals,
                             kinds);
  }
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
  std::vector<Slot> memory;
  if (code_ != nullptr) {
    const CompiledFrame frame = compiledFrame(memory);
    return compiledSlots(frame, stateOfScope(frame, scope_).stack, kinds);
  }
  if (isFrozen()) return interpretedSlots(frozenState(memory).operands.data(), kinds);
  Frame& frame = *frames_.interpreted();
  return frame.hasEmptyStack ? std::vector<TypedSlot>() : interpretedSlots(frame.operands(), kinds);
}

size_t StackWalk::inlineDepth() const { return depthOfScope(code_->safepoints, scope_); }

}  // namespace jkiln
