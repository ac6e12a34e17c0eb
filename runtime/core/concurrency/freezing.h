#pragma once

#include "runtime/base/throws.h"
#include "runtime/code/frames.h"

// Moving a continuation's frames from the thread's stacks to its chunk, above those that are still there.
namespace jkiln {

struct FreezeRequest {
  Handle continuation;
  const Frame* base;  // The newest frame that stays on the stack.
  bool mayHoldMonitors;
  // The monitor that the newest frame is trying to enter, which the frozen frame then lists as held. If null,
  // the newest frame is that of a native method, and its caller is frozen in the middle of the call.
  Handle awaitedMonitor;
};

enum class Freezing : uint8_t { Frozen, FrozenWithMonitors, RefusedForMonitors, RefusedForSize };

// Copies the frames, and leaves it to the caller to drop them, with no safepoint between. If it throws or
// refuses, they can run on.
Throws<Freezing> freezeFrames(Thread& thread, const FreezeRequest& request);

// A debugger can read and change all of a frame only in the interpreter's form, and only on a stack. So under
// one, frames are frozen in that form, and thawed all at once.
bool isDebuggerPresent();

}  // namespace jkiln
