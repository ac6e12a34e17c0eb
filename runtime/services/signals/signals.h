#pragma once

#include <semaphore.h>

#include <array>
#include <atomic>
#include <csignal>

#include "runtime/base/part.h"
#include "runtime/base/throws.h"

namespace jkiln {

class SignalClaims;
class Thread;

// The signals that have come for Java's handlers, and that the dispatcher has yet to take.
struct PendingSignals : Part<PendingSignals> {
  PendingSignals() { sem_init(&total, 0, 0); }

  std::array<std::atomic<int>, NSIG> counts{};
  sem_t total{};
};

// From now on a fault is a null check, an InternalError, the program's own business, or else a crash report.
void handleFaults(SignalClaims& claims);

// SIGQUIT and the signals of shutdown, unless the options say to leave them alone.
void answerSignalsOfUsers();

// Once the library is up (after System.initPhase1): starts the thread that runs Java's signal handlers, and
// prints a thread dump on SIGQUIT.
Throws<> startSignalDispatcher(Thread& thread);

}  // namespace jkiln
