#pragma once

#include <string>

namespace jkiln {

class Thread;

// Every Java thread with its stack and locks, and then any deadlocks, in the form that tools expect of
// HotSpot.
std::string describeAllThreads(Thread& thread);

}  // namespace jkiln
