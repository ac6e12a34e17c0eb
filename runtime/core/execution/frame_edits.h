#pragma once

#include <optional>
#include <vector>

#include "runtime/code/frames.h"
#include "runtime/heap/global.h"

namespace jkiln {

// A value of any type that survives collections.
class KeptValue {
 public:
  KeptValue(Slot value, bool isReference) : bits_(value), isReference_(isReference) {
    if (isReference) object_ = Global(value.asRef());
  }

  Slot get() const { return isReference_ ? Slot(object_.get()) : bits_; }

 private:
  Slot bits_;
  Global object_;
  bool isReference_;
};

// What a debugger has done to a compiled frame. The frame is diverted, and takes it up when it deoptimizes.
struct FrameEdits {
  struct LocalWrite {
    size_t inlineDepth;
    uint32_t slot;
    KeptValue value;
  };

  const FrameRecord* framePointer;
  std::vector<Global> objects =
      {};  // The removed ones, rebuilt so that the debugger can see them. Else empty.
  std::vector<LocalWrite> writes = {};  // Oldest first.
  // The operands with which the frame is to make its call again, whatever that returns.
  std::optional<std::vector<KeptValue>> repeatedCall = {};
};

// The thread is the caller's own, or is held. The first gives null if there are none.
FrameEdits* findEdits(const Thread& thread, const CompiledFrame& frame);
FrameEdits& beginEdits(Thread& thread, const CompiledFrame& frame);
// Those of the frames at or below that address of the native stack, which are going.
void dropEditsUpTo(Thread& thread, const void* place);

}  // namespace jkiln
