#pragma once

#include "jit/builder/build.h"
#include "jit/builder/emitter.h"

namespace jkiln::jit {

// A call of a known method, in a graph that is being built.
struct DirectCall {
  MethodId target;
  Arguments arguments;
  MethodId caller;
  const FrameState* outerFrames;
  double frequency;
};

// `openSize` is that of the emitter at work, if one is.
InlineSite describe(Build& build, const DirectCall& call, uint32_t openSize);

}  // namespace jkiln::jit
