#pragma once

#include "runtime/threads/thread.h"

// Only the library can schedule a virtual thread, and leaving a monitor cannot run Java code. So a thread of
// the library does it, for those that are listed here.
namespace jkiln {

// It cannot collect.
void unblock(Ref virtualThread);
// Waits until there is one.
Ref takeThreadToUnblock(Thread& thread);

}  // namespace jkiln
