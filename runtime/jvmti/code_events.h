#pragma once

#include "runtime/jvmti/agents.h"

namespace jkiln::jvmti {

// A CompiledMethodLoad for all code that is installed.
void postAllCode(Thread& thread, Environment& environment);

}  // namespace jkiln::jvmti
