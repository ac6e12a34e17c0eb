#pragma once

#include "runtime/code/hooks.h"

namespace jkiln {

// For an OutOfMemoryError that is about to be thrown. It does what the options ask for, which may end the
// process, and tells the agents.
void reportExhaustion(Thread& thread, Resource resource, const char* message);

}  // namespace jkiln
