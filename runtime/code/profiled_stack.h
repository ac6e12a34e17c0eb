#pragma once

#include <cstdint>
#include <vector>

#include "runtime/base/level.h"
#include "runtime/code/stack_walk.h"
#include "runtime/threads/signal_state.h"

namespace jkiln {

// A Java frame as a profiler shows it.
struct ProfiledFrame {
  enum class Kind : uint8_t { Interpreted, Compiled, Inlined, Native };

  const MethodBody* body;
  uint32_t bci;
  Kind kind;
  Level level = Level::Interpreter;
};

// These give the newest frames first, and are good until the next safepoint.
std::vector<ProfiledFrame> profileStack(StackWalk walk, size_t mostFrames);
// The calling thread's stack as it was when the sample was taken. The thread has run on to a poll since, so
// the frames that may have changed come from the sample.
std::vector<ProfiledFrame> profileSample(const Thread& thread, const Sample& sample, size_t mostFrames);

}  // namespace jkiln
