#pragma once

#include <memory>

#include "runtime/services/recorder/recorded_thread.h"
#include "runtime/threads/stopping.h"

namespace jkiln::jfr {

// The library writes the events of Java code itself, through an EventWriter for each platform thread.

// At the start of an epoch: an event that is half written begins again, and the library's pool of strings
// hands over each text anew.
void interruptWriter(const StoppedWorld& world, RecordedThread& recorded);
void ageStringPool(const StoppedWorld& world);

// Stops the world at a moment when an epoch can begin.
std::unique_ptr<StoppedWorld> stopBetweenEpochs(Thread& thread);

}  // namespace jkiln::jfr
