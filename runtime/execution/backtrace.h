#pragma once

#include <span>

#include "runtime/execution/stack_walk.h"

// Recording a stack for an exception. Some programs do that a million times, so what each call in compiled
// code stands for is looked up once.
namespace jkiln {

class StoppedWorld;

struct BacktraceRow {
  LowPointer<Method> method;
  uint32_t bci : 31;
  uint32_t isBelowHiddenFrame : 1;
};

struct Backtrace {
  std::span<BacktraceRow> rows;
  bool namesCollectableClass = false;
};

// Stack traces leave it out.
bool isHiddenFrame(const Method& method);

// The rest of the calling thread's `walk`, less the hidden frames, as far as `room` holds it.
Backtrace recordBacktrace(StackWalk walk, std::span<BacktraceRow> room);

// Before any code is freed.
void forgetReturnAddresses(const StoppedWorld& world);

}  // namespace jkiln
