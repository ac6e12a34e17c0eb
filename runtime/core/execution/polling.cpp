#include "runtime/core/execution/polling.h"

#include "runtime/base/futex.h"
#include "runtime/code/sampling.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/execution/mapped_faults.h"

namespace jkiln {

Throws<> attend(Thread& thread) {
  ThreadControl& control = *thread.control;
  Ref::expireAll();
  thread.clearAttention();
  reportSample(thread);
  thread.stopIfHeld();
  thread.waitWhileSuspended();
  if (thread.watch != Watch::None) control.requestAttention();
  if (control.pendingStop != nullptr) return throwObject(thread, std::exchange(control.pendingStop, nullptr));
  return throwDeferredMappedFault(thread);
}

}  // namespace jkiln
