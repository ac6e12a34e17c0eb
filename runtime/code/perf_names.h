#pragma once

#include <cstdint>
#include <string>

#include "runtime/code/compiled_method.h"

namespace jkiln {

// How Linux's perf learns the names of compiled code.

// "java.lang.String::hashCode()I #12 llvm", and for the entry at a loop " @" and its bci.
std::string perfNameOf(const CompiledMethod& code);
// The code's lines of a perf map. Each stretch of an inlined method has its own.
std::string perfMapLinesOf(const CompiledMethod& code);

// /tmp/perf-PID.map, which perf looks for.
std::string usualPerfMapPath();
// Others may be able to write to the folder, so only a new file will do. -1 on failure, with errno set.
int createForPerf(const std::string& path);

}  // namespace jkiln
