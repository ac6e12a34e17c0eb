#include "runtime/core/execution/frame_edits.h"

#include <algorithm>

#include "runtime/threads/thread_control.h"

namespace jkiln {

FrameEdits* findEdits(const Thread& thread, const CompiledFrame& frame) {
  const std::vector<FrameEdits*>& all = thread.control->frameEdits;
  const auto found = std::ranges::find(all, frame.framePointer(), &FrameEdits::framePointer);
  return found != all.end() ? *found : nullptr;
}

FrameEdits& beginEdits(Thread& thread, const CompiledFrame& frame) {
  if (FrameEdits* edits = findEdits(thread, frame)) return *edits;
  divert(thread, CompiledFrame::above(thread, frame.callee));
  return *thread.control->frameEdits.emplace_back(new FrameEdits{.framePointer = frame.framePointer()});
}

void dropEditsUpTo(Thread& thread, const void* place) {
  std::erase_if(thread.control->frameEdits, [&](const FrameEdits* edits) {
    if (edits->framePointer > place) return false;
    delete edits;
    return true;
  });
}

}  // namespace jkiln
