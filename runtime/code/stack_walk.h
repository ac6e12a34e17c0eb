#pragma once

#include <cstdint>
#include <vector>

#include "runtime/code/frames.h"
#include "runtime/code/frozen_stack.h"

// Reading a thread's stack: its own, or that of one that is held.
namespace jkiln {

// The Java frames from the newest to the oldest, whatever their tier, with inlined ones, native methods, and
// those of continuations that have yet to thaw. It holds no reference, and stays good while the thread runs
// code above the frames that it has yet to give.
//
//   for (StackWalk walk(thread); !walk.done(); walk.next()) { ... walk.method() ... }
class StackWalk {
 public:
  // While the thread carries a virtual one, these are the frames of that.
  explicit StackWalk(const Thread& thread);
  // The frames of the platform thread itself.
  static StackWalk ofCarrier(const Thread& thread);

  // The frames of a continuation that has yielded. `frozen` has no base.
  explicit StackWalk(const FrozenCallers& frozen);

  bool done() const { return body_ == nullptr; }
  void next();
  // The frame pointer, if this is the oldest Java frame of a compiled one on the stack. Else null.
  FrameRecord* endOfCompiledFrame() const;
  // As PhysicalFrames::resumeAbove.
  void resumeAbove(FrameRecord* callee);

  const MethodBody& body() const { return *body_; }
  Method* method() const { return body_->method; }
  uint32_t bci() const { return bci_; }  // 0 in a native method.
  bool isFrozen() const { return frozen_ != nullptr; }
  bool isOfCompiledCode() const { return code_ != nullptr; }
  const CompiledMethod* code() const { return code_; }  // Null if it is not.
  // These two are for a frame that is not frozen.
  bool isCompiled() const { return frames_.isCompiled(); }
  const PhysicalFrames& physical() const { return frames_; }
  // In a compiled frame: how many of its Java frames are older than this one.
  size_t inlineDepth() const;
  // The monitors that this frame has entered, oldest first.
  std::vector<Object*> monitors() const;
  // The object in a local variable that the method has yet to read and that has escaped; else null.
  Object* referenceLocal(uint32_t index) const;

  // Where compiled code has dropped a value or removed an object, the slot is zero.
  struct TypedSlot {
    bool isReference;
    Slot value;
  };
  std::vector<TypedSlot> locals() const;
  // Less the arguments of the call that it is making.
  std::vector<TypedSlot> operands() const;

 private:
  void enterFrame();
  void enterFrozenFrame();
  void enterScope(uint32_t scope);
  // A frozen frame is first restored in `memory`.
  CompiledFrame compiledFrame(std::vector<Slot>& memory) const;
  InterpretedState frozenState(std::vector<Slot>& memory) const;

  PhysicalFrames frames_;
  const Frame* end_ = nullptr;
  const FrozenCallers* nextCallers_;
  const FrozenCallers* frozen_ = nullptr;  // While the walk is among them, `frames_` waits at their base.
  FrozenExtent frozenEnd_;
  const CompiledMethod* code_ = nullptr;  // Null in an interpreted frame.
  const MethodBody* body_ = nullptr;
  uint32_t bci_ = 0;
  uint32_t scope_ = 0;
  uint32_t newerLockCount_ = 0;  // Of the interpreted frames that it has passed.
};

}  // namespace jkiln
