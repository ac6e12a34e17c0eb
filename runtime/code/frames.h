#pragma once

#include <cstdint>

#include "runtime/abi/safepoint_table.h"
#include "runtime/abi/transfer.h"
#include "runtime/heap/global.h"
#include "runtime/model/member.h"
#include "runtime/model/method_body.h"
#include "runtime/model/slot.h"
#include "runtime/threads/thread.h"

// The formats of frames. Interpreted and native methods have Frames on the thread's value stack; compiled
// methods have frames on its native stack.
namespace jkiln {

struct Safepoint;

// On the value stack: the locals, this header, the operand stack. A callee's locals start where its arguments
// lie on the caller's operand stack, and its result is left there.
struct Frame {
  // Room for an appendix, and for an exception in a method whose code needs no stack.
  static constexpr uint32_t kSpareSlots = 2;

  Frame* caller;  // The next older Frame, even if compiled frames or C++ lie between.
  Slot* locals;
  // The instruction being run; current whenever the thread may collect. Null in a native method, and until
  // the first instruction, when the frame holds only its arguments.
  Cell* pc;
  LowPointer<const MethodBody> body;
  // Zero in a frame that can be popped with no further thought.
  uint16_t lockCount;  // How many of the thread's interpreterLocks are this frame's.
  bool returnsToCpp;   // It is the oldest of its run of the interpreter.
  bool hasEmptyStack;  // An exception is on its way through, and the operands are gone.

  Method* method() const { return body->method; }
  Slot* operands() { return reinterpret_cast<Slot*>(this + 1); }
  Slot* end() { return operands() + body->maxStack + kSpareSlots; }
  uint32_t bci() const { return pc == nullptr ? 0 : static_cast<uint32_t>(pc - body->cells()); }
};
static_assert(sizeof(Frame) / sizeof(Slot) + Frame::kSpareSlots == kFrameOverheadSlots);
static_assert(kUsualFrameSlots <= Thread::kReservedValueSlots / 16);

// Marks where compiled code called into C++. The frames above `record`, up to the stub that entered them, are
// newer than `olderFrame`.
struct CompiledExit {
  CompiledExit* previous;
  FrameRecord* record;
  Frame* olderFrame;
  Method* foreignCallee = nullptr;  // The linker method of a downcall that does without a Frame.
};

// A compiled frame that has made a call.
struct CompiledFrame {
  FrameRecord* callee = nullptr;
  CompiledMethod* code = nullptr;
  const Safepoint* safepoint = nullptr;
  bool isDiverted = false;  // It deoptimizes when the call returns.

  // The frame that `callee` returns to. Its `code` is null if that is the stub through which C++ entered.
  static CompiledFrame above(const Thread& thread, FrameRecord* callee);

  FrameRecord* framePointer() const { return callee->caller; }
  template <typename T>
  T& slot(int32_t offset) const {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(framePointer()) + offset);
  }
};

// Both kinds of frames, merged, from the newest to the oldest.
class PhysicalFrames {
 public:
  PhysicalFrames() = default;  // Of no frames.
  explicit PhysicalFrames(const Thread& thread);

  bool done() const { return !isCompiled() && frame_ == nullptr; }
  void next();
  // Skips compiled frames, to the one that `callee`, which is one of them, returns to.
  void resumeAbove(FrameRecord* callee);

  bool isCompiled() const { return compiled_.code != nullptr; }
  const CompiledFrame& compiled() const { return compiled_; }
  Frame* interpreted() const { return frame_; }
  const Thread& thread() const { return *thread_; }

 private:
  void enterExit();

  const Thread* thread_ = nullptr;
  Frame* frame_ = nullptr;
  CompiledExit* exit_ = nullptr;
  CompiledFrame compiled_;
};

// The first slot of the value stack that no frame uses.
inline Slot* freeSlots(const Thread& thread) {
  return thread.topFrame == nullptr ? thread.valueStackBase : thread.topFrame->end();
}

// Null unless the newest call of the thread is of a native method. Safe in a signal handler of a thread that
// is in the Native state.
Method* runningNativeOf(const Thread& thread);

// `objects` are the rebuilt VirtualObjects.
Slot readValue(const CompiledFrame& frame, StateValue value, std::span<const Global> objects = {});

// Turns the slots of derived pointers, which hold distances from their bases, back into addresses.
void addBasesToDerived(const CompiledFrame& frame);

// Makes a frame deoptimize when its call returns. The thread is the caller's own, or is held.
void divert(Thread& thread, const CompiledFrame& frame);
void divertInvalidFrames(Thread& thread);
void forgetDiversion(Thread& thread, const CompiledFrame& frame);

}  // namespace jkiln
