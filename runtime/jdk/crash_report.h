#pragma once

#include <csignal>

namespace jkiln {

// Prints the signal, and the native and Java frames of the calling thread, on the standard error. For the
// handler of a fatal signal: it does its best in a damaged process, and does nothing the second time.
void reportCrash(const siginfo_t& signal);

}  // namespace jkiln
