#pragma once

#include "runtime/heap/roots.h"

namespace jkiln {

// The references in the frames of each thread, whatever their tier.
class FrameRoots final : public ThreadRootSource {
 public:
  explicit FrameRoots(RootSet& roots) { roots.add(RootKind::Strong, *this); }

 private:
  void visitThread(Thread& thread, RootVisitor& visitor) override;
};

}  // namespace jkiln
