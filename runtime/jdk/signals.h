#pragma once

#include "runtime/support/throws.h"

namespace jkiln {

struct CrashOptions;
class SignalClaims;
class Thread;
struct ThreadOptions;

// From now on a fault is a null check, an InternalError, the program's own business, or else a crash report.
void handleFaults(SignalClaims& claims, const CrashOptions& options);

// SIGQUIT and the signals of shutdown, unless the options say to leave them alone.
void answerSignalsOfUsers(const ThreadOptions& options);

// Once the library is up (after System.initPhase1): starts the thread that runs Java's signal handlers, and
// prints a thread dump on SIGQUIT.
Throws<> startSignalDispatcher(Thread& thread);

}  // namespace jkiln
