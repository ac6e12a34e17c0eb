#pragma once

#include <cstdint>

#include "runtime/base/options.h"
#include "runtime/base/os.h"
#include "runtime/base/part.h"

namespace jkiln {

struct StartTime {
  int64_t wallClockMillis = os::wallClockMillis();
  int64_t monotonicNanos = os::monotonicNanos();
};

// What the VM was started with, and when.
struct Settings : Part<Settings> {
  explicit Settings(Options given = {}) : options(std::move(given)) {}

  Options options;  // Agents may change them before the library boots.
  const StartTime startTime;
};

inline const Options& vmOptions() { return the<Settings>().options; }
inline const StartTime& vmStartTime() { return the<Settings>().startTime; }

}  // namespace jkiln
