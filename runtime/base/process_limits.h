#pragma once

namespace jkiln {

// Makes the process fail gently at its limits: a write past that on file sizes gets an error, and memory that
// is refused gets a message. Under a limit on addresses, it keeps the C library from taking them all.
void prepareForProcessLimits();

// Java programs expect as many files as the system allows.
void raiseOpenFileLimit();

// Whether a control group leaves the process less memory or fewer processors than the machine has.
bool isInLimitedContainer();

}  // namespace jkiln
