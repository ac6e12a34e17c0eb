#pragma once

#include "runtime/base/throws.h"
#include "runtime/threads/thread.h"

namespace jkiln {

// What a thread does at a poll at which it needsAttention(): reports its sample, stops while it is held or
// suspended, and clears the request. Throws only for Thread.stop, and for a fault in a mapped file.
Throws<> attend(Thread& thread);

}  // namespace jkiln
