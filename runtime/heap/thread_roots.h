#pragma once

#include "runtime/heap/roots.h"

namespace jkiln {

// What a Thread holds in its own fields and its Locals. Its frames and its JNI references have sources of
// their own.
class ThreadRoots final : public ThreadRootSource {
 private:
  void visitThread(Thread& thread, RootVisitor& visitor) override;
};

}  // namespace jkiln
