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
  while (control.isSuspended.load() != 0) {
    const NativeScope scope(thread);
    futexWait(&control.isSuspended, 1);
  }
  if (control.pendingStop != nullptr) return throwObject(thread, std::exchange(control.pendingStop, nullptr));
  return throwDeferredMappedFault(thread);
}

}  // namespace jkiln
