#pragma once

#include <memory>

#include "interpreter/handler.h"
#include "runtime/code/tiers.h"

// Starting and ending the run of a method: all that is too rare or too long for the handlers' own paths.
#pragma GCC visibility push(hidden)
namespace jkiln {
struct DeoptimizedFrames;
}

namespace jkiln::interpreter {

// Every invoke is followed this many cells on: the longer ones hold a handler there that skips the rest.
inline constexpr ptrdiff_t kCellsToReturnPoint = 3;

// What the interpreter does after one of the functions below.
struct Next {
  enum class Action : uint8_t {
    Interpret,  // The newest frame, from its pc and with `sp`. If an exception is pending, it throws that.
    Return,     // The method is over and has no frame. It threw if an exception is pending.
  };

  Action action;
  Slot* sp;  // For Return: where the arguments were.
  Slot result = 0;
  uint32_t resultSlots = 0;
};

enum class Caller : bool { Interpreter, Cpp };

inline Frame* pushFrame(Thread& thread, const MethodBody& body, Slot* locals, Caller caller) {
  auto* frame = reinterpret_cast<Frame*>(locals + body.maxLocals);
  *frame = {.caller = thread.topFrame,
            .locals = locals,
            .pc = nullptr,
            .body = &body,
            .lockCount = 0,
            .returnsToCpp = caller == Caller::Cpp,
            .hasEmptyStack = false};
  std::atomic_signal_fence(std::memory_order_release);  // A sample may read it at any moment.
  thread.topFrame = frame;
  return frame;
}

// Calls a method of any kind, in any tier.
Next beginCall(Thread& thread, Method* method, Slot* arguments, Caller caller);
// Enters a synchronized method's monitor, in its frame that has not yet started.
void enterMethodMonitor(Thread& thread, Frame& frame);
// Leaves all the monitors of the newest frame, which is ending. It throws unless that was just its method's.
Throws<> exitMonitors(Thread& thread);
// The same, but false in place of the exception. It cannot collect.
bool releaseMonitors(Thread& thread);

// For the newest frame, whose pc is the target of a backward branch: polls, reports, and moves to OSR code.
Next passLoopHeader(Thread& thread, Slot* sp);

// Builds the frames at `locals`.
Next unpack(Thread& thread, std::unique_ptr<DeoptimizedFrames> frames, Slot* locals, Caller caller);

// The handler and arguments with which a run of the interpreter does what `next` says. `caller` is that of a
// method that returns.
struct Resumption {
  Handler handler;
  Cell* pc;
  Slot* sp;
  Slot* locals;
};
Resumption resumptionOf(Thread& thread, const Next& next, Caller caller);

// Gives an invoke its return point, if it needs one.
void prepareReturnPoint(classfile::Op op, Cell* pc);

}  // namespace jkiln::interpreter
#pragma GCC visibility pop
