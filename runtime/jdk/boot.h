#pragma once

#include <string>

#include "runtime/support/throws.h"

// Bringing up the class library. What depends on its release is here.
namespace jkiln {

class Thread;

// Returns a message if the JDK in that home is of a release that this VM cannot boot, else "".
[[nodiscard]] std::string checkJdkRelease(const std::string& javaHome);

// Runs the library's three phases of initialization. False if it refused the module options, and said why.
Throws<bool> bootLibrary(Thread& thread);

}  // namespace jkiln
