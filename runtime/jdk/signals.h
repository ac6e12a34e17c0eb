#pragma once

#include "runtime/support/throws.h"

namespace jkiln {

class Thread;
struct ThreadOptions;

// First thing at start: faults become null checks or crash reports, and SIGPIPE and SIGXFSZ become errors of
// the system call that caused them.
void installSignalHandlers(const ThreadOptions& options);

// Once the library is up (after System.initPhase1): starts the thread that runs Java's signal handlers, and
// prints a thread dump on SIGQUIT.
Throws<> startSignalDispatcher(Thread& thread);

}  // namespace jkiln
