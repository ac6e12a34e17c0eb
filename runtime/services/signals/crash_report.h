#pragma once

#include <csignal>

namespace jkiln {

struct CrashOptions;

// Prints the signal, and the native and Java frames of the calling thread, on the standard error, and does
// what else the options ask. For the handler of a fatal signal, which must then end the process: it does its
// best in a damaged one, and does nothing the second time.
void reportCrash(const siginfo_t& signal, const CrashOptions& options);

}  // namespace jkiln
