#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/threads/thread.h"

namespace jkiln::jfr {

// The events that the library asks for, by the clock or at the ends of a chunk. It does nothing for one that
// the VM does not give. It may stop the world.
void writePeriodicEvent(Thread& thread, std::string_view name, int64_t monotonicNanos);

}  // namespace jkiln::jfr
