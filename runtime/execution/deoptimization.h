#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/execution/frames.h"
#include "runtime/execution/safepoint_table.h"

// Turning a compiled frame into the interpreter frames that it stands for.
namespace jkiln {

struct Registers;
struct StressOptions;

// The state of a compiled frame that has been popped. The collector does not see it. If an exception is
// pending, the innermost frame throws it; if there are no frames, their caller does.
struct DeoptimizedFrames {
  struct Shape {
    LowPointer<Method> method;
    uint32_t bci;
    uint16_t lockCount;
    uint16_t localCount;
    uint32_t stackCount;
  };

  std::vector<Shape> frames;  // Outermost first.
  // Of each frame in turn: its monitors, its locals and its stack. For Resume::AfterCall, the innermost
  // frame's stack ends with the call's result.
  std::vector<Slot> values;
  Resume resume = Resume::Reexecute;

  // On the stack of the innermost frame.
  void push(Slot value) {
    values.push_back(value);
    ++frames.back().stackCount;
  }
};

// `objects` are the rebuilt VirtualObjects.
Slot readValue(const CompiledFrame& frame, StateValue value, std::span<const Global> objects);

// The steps of copyOutFrames, for any frame of the thread. Only the first may collect.
Throws<> allocateRemovedObjects(Thread& thread, const CompiledMethod& code, const DeoptState& state,
                                std::vector<Global>& objects);
void appendFrames(DeoptimizedFrames& copy, const CompiledFrame& frame, const DeoptState& state,
                  std::span<const Global> objects);
void enterElidedMonitors(Thread& thread, const CompiledFrame& frame, const DeoptState& state,
                         std::span<const Global> objects);

// Rebuilds removed objects and enters elided monitors. `frame` is the thread's newest, and `registers` hold
// the result of its call. If the heap has no room for the objects, or the value stack none for the frames, no
// frames come back, and the error is pending.
std::unique_ptr<DeoptimizedFrames> copyOutFrames(Thread& thread, const CompiledFrame& frame,
                                                 const DeoptState& state, const Registers& registers);

// Makes a frame deoptimize when its call returns. The thread is the caller's own, or the world is stopped.
void divert(Thread& thread, const CompiledFrame& frame);
void forgetDiversion(Thread& thread, const CompiledFrame& frame);

// -XX:Stress=deopt.
void configureDeoptimizationStress(const StressOptions& options);
bool isStressingDeoptimization();
// Called whenever compiled code calls C++. Under stress it sometimes diverts one of the thread's frames.
void stressDeoptimization(Thread& thread);

}  // namespace jkiln
