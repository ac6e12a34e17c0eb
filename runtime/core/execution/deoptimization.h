#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/abi/safepoint_table.h"
#include "runtime/code/frames.h"

// Turning a compiled frame into the interpreter frames that it stands for.
namespace jkiln {

struct Registers;

// The state of a compiled frame that has been popped. The collector does not see it. If an exception is
// pending, the innermost frame throws it; if there are no frames, their caller does.
struct DeoptimizedFrames {
  struct Header {
    LowPointer<const MethodBody> body;
    uint32_t bci;
    uint16_t lockCount;
    uint16_t localCount;
    uint32_t stackCount;
  };

  std::vector<Header> frames;  // Outermost first.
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

// The steps of copyOutFrames, for any frame of the thread. Only the first may collect.
Throws<> allocateRemovedObjects(Thread& thread, const CompiledFrame& frame, const DeoptState& state,
                                std::vector<Global>& objects);
void appendFrames(const Thread& thread, DeoptimizedFrames& copy, const CompiledFrame& frame,
                  const DeoptState& state, std::span<const Global> objects);
void enterElidedMonitors(Thread& thread, const CompiledFrame& frame, const DeoptState& state,
                         std::span<const Global> objects);

// Gives the rebuilt objects their fields. appendFrames does that too.
void fillObjects(const CompiledFrame& frame, const DeoptState& state, std::span<const Global> objects);

// Rebuilds removed objects and enters elided monitors. `frame` is the thread's newest, and `registers` hold
// the result of its call. If the heap has no room for the objects, or the value stack none for the frames, no
// frames come back, and the error is pending.
std::unique_ptr<DeoptimizedFrames> copyOutFrames(Thread& thread, const CompiledFrame& frame,
                                                 const DeoptState& state, const Registers& registers);

}  // namespace jkiln
