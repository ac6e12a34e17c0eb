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
  struct Values {
    Method* method;
    uint32_t bci;
    std::vector<Slot> locals;
    std::vector<Slot> stack;  // For Resume::AfterCall, the innermost frame's ends with the call's result.
    std::vector<Object*> monitors;
  };

  std::vector<Values> frames;  // Outermost first.
  Resume resume = Resume::Reexecute;
};

// `objects` are the rebuilt VirtualObjects.
Slot readValue(const CompiledFrame& frame, StateValue value, std::span<const Global> objects);

// Rebuilds removed objects and enters elided monitors. `frame` is the thread's newest, and `registers` hold
// the result of its call. If the heap has no room for the objects, no frames come back, and OutOfMemoryError
// is pending.
std::unique_ptr<DeoptimizedFrames> copyOutFrames(Thread& thread, const CompiledFrame& frame,
                                                 const DeoptState& state, const Registers& registers);

// Makes a frame deoptimize when its call returns. The thread is the caller's own, or the world is stopped.
void divert(Thread& thread, const CompiledFrame& frame);
void forgetDiversion(Thread& thread, const CompiledFrame& frame);

// -XX:Stress=deopt.
void configureDeoptimizationStress(const StressOptions& options);
// Called whenever compiled code calls C++. Under stress it sometimes diverts one of the thread's frames.
void stressDeoptimization(Thread& thread);

}  // namespace jkiln
