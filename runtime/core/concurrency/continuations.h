#pragma once

#include <cstdint>

#include "runtime/base/throws.h"
#include "runtime/core/concurrency/monitor.h"
#include "runtime/threads/thread.h"

// jdk.internal.vm.Continuation, on which the library builds virtual threads. A continuation runs on its
// carrier's own stacks. To yield, it freezes its frames and jumps back to where it was entered.
namespace jkiln {

// The numbers of Continuation.pinnedReason.
enum class Pinning : int32_t { None = 0, CriticalSection = 2, NativeFrame = 3, Monitor = 4 };

// Runs it until it yields or ends.
Throws<> enterContinuation(Thread& thread, Handle continuation, bool hasStarted, bool isVirtualThread);
// Returns only if the innermost continuation cannot yield. Else the native method that called it returns 0,
// perhaps on another carrier.
Throws<Pinning> yieldContinuation(Thread& thread);
// What would keep the continuations from yielding, out to the one of that ContinuationScope.
Pinning findPinning(Thread& thread, Handle scope);

// What has kept the innermost one from yielding, where it has failed to.
Pinning presentPinning(const Thread& thread);

// Critical sections, which nest. Outside a continuation these do nothing.
void pinContinuation(Thread& thread);
// False if there is none to leave.
bool tryUnpinContinuation(Thread& thread);
Throws<> unpinContinuation(Thread& thread);

// As enterMonitor and waitOnMonitor, on behalf of the newest frame. A virtual thread unmounts if it can, and
// then they do not return.
void enterMonitorOfFrame(Thread& thread, Handle object);
Throws<> waitOrUnmount(Thread& thread, Handle object, int64_t millis);

// The object that an unmounted virtual thread is blocked or waits on, or null. The world is stopped.
Ref awaitedMonitorOf(Ref continuation);

// Whether the continuation's frames are on the stacks of this thread, which is held.
bool isRunning(const Thread& thread, Ref continuation);

}  // namespace jkiln
