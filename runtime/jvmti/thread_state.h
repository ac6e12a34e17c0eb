#pragma once

#include <vector>

#include "runtime/jvmti/environment.h"
#include "runtime/threads/thread_list.h"

namespace jkiln::jvmti {

// As GetThreadState.
jint stateOf(Ref threadObject);
// Local references to those that are alive.
std::vector<jthread> platformThreads(Thread& thread, const ThreadListLock& list);

}  // namespace jkiln::jvmti
