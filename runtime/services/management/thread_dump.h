#pragma once

#include <string>

namespace jkiln {

class Thread;

struct ThreadDumpRequest {
  bool listsSynchronizers = false;
  bool isExtended = false;  // With what each thread has allocated.
};

// Every Java thread with its stack and locks, and then any deadlocks, in the form that tools expect of
// HotSpot.
std::string describeAllThreads(Thread& thread, ThreadDumpRequest request);

}  // namespace jkiln
