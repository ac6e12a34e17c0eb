// A debugger costs nothing until it watches an instruction, whose first cell then names `watch`. The profile
// and the frames stay as they are.

#include "classfile/instruction.h"
#include "interpreter/handler.h"
#include "runtime/code/hooks.h"

namespace jkiln::interpreter {
namespace {

[[gnu::noinline]] WatchVerdict visit(const Frame& frame, Slot* sp, Thread& thread) {
  return isWatched(frame) ? the<HookSwitch>().hooks->beforeInstruction(thread, sp) : WatchVerdict::Run;
}

// The instruction gets it back for good if nobody watches it any more.
[[gnu::noinline]] Handler ownHandlerOf(const Frame& frame) {
  const Cell own = decodeAt(frame);
  Cell watching = encode(watch, operandOf(frame.pc));
  if (!isWatched(frame)) std::atomic_ref(*frame.pc).compare_exchange_strong(watching, own);
  return handlerAt(&own);
}

}  // namespace

bool isWatched(const Frame& frame) {
  Hooks* hooks = hooksFor(Hook::Watching);
  return hooks != nullptr && mayBeWatched(*frame.body) && hooks->watches(*frame.body, frame.bci());
}

// That also undoes the fused sequences, which would run past a watched instruction.
void reviewWatches(const MethodBody& body) {
  for (uint32_t bci = 0; bci < body.code.size(); bci += classfile::checkedLength(body.code.bytes, bci)) {
    Cell* pc = body.cells() + bci;
    if (*pc != 0) *pc = encode(watch, operandOf(pc));
  }
}

JKILN_COLD_HANDLER(watch) {
  switch (visit(sync(pc, thread), sp, thread)) {
    case WatchVerdict::ReturnEarly: JKILN_JUMP_TO(returnEarly);
    case WatchVerdict::RepeatCall: JKILN_JUMP_TO(repeatCall);
    case WatchVerdict::Run: JKILN_JUMP_TO(ownHandlerOf(*thread.topFrame));
  }
  std::unreachable();
}

}  // namespace jkiln::interpreter
