#pragma once

#include "runtime/code/stack_walk.h"
#include "runtime/model/handle.h"

namespace jkiln {

// Gives a java.lang.LiveStackFrameInfo the monitors, locals and operands of a frame of the calling thread.
// The library reads them to say why a virtual thread is pinned.
Throws<> fillInLiveFrame(Thread& thread, Handle frame, const StackWalk& walk);

}  // namespace jkiln
