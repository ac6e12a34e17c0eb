#pragma once

#include "runtime/base/throws.h"
#include "runtime/threads/thread.h"

namespace jkiln::jfr {

// -XX:FlightRecorderOptions and -XX:StartFlightRecording, once the library has booted.
Throws<> startRecordingsOfOptions(Thread& thread);

}  // namespace jkiln::jfr
