#pragma once

namespace jkiln {

class StoppedWorld;

// Ends the event log with the counts of every method that ran and of the global locks, and the processor time
// of the process.
void logFinalCounts(const StoppedWorld& world);

}  // namespace jkiln
