#pragma once

#include "runtime/base/throws.h"
#include "runtime/code/frozen_stack.h"

namespace jkiln {

// Runs a continuation's frozen frames to their end, or until it yields again. Each is thawed when the call
// that it was making is over, so a yield has only those to freeze that have run. `outcome` is that of the
// call of the newest.
Throws<> thawAndRun(Thread& thread, const FrozenCallers& frozen, Throws<Slot> outcome);

}  // namespace jkiln
