#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/core/execution/deoptimization.h"

// The frames of a continuation that has yielded. They are kept as the interpreter's state, whatever tier they
// ran in, in two ordinary arrays of a jdk.internal.vm.StackChunk. So they depend on no thread, address or
// compiled code, and the collector needs to know nothing of them.
namespace jkiln {

struct FreezeRequest {
  const Frame* base;  // The newest frame that stays on the stack.
  bool mayHoldMonitors;
  // The monitor that the newest frame is trying to enter, which the frozen frame then lists as held. If null,
  // the newest frame is that of a native method, and its caller is frozen in the middle of the call.
  Handle awaitedMonitor;
};

enum class Freezing : uint8_t { Frozen, FrozenWithMonitors, RefusedForMonitors, RefusedForSize };

// Copies the frames, and leaves it to the caller to drop them, with no safepoint between. If it throws or
// refuses, they can run on.
Throws<Freezing> freezeFrames(Thread& thread, Handle chunk, const FreezeRequest& request);

// Whether the value stack has room for the chunk's frames.
bool canThaw(const Thread& thread, Ref chunk);
// Empties the chunk. The result of the innermost call, if it has one, is still to be pushed.
std::unique_ptr<DeoptimizedFrames> thawFrames(Ref chunk);

struct FrozenFrame {
  const MethodBody* body;
  uint32_t bci;
  // These two are good until the next safepoint.
  std::vector<Object*> monitors;  // Oldest first.
  std::vector<Slot> locals;
};

// Newest first. `chunk` may be null or empty. Its continuation cannot start to run meanwhile.
std::vector<FrozenFrame> frozenFramesOf(Ref chunk);

}  // namespace jkiln
