#pragma once

#include "runtime/base/throws.h"

// Bringing up the class library.
namespace jkiln {

class Thread;

// Runs the library's three phases of initialization. False if it refused the module options, and said why.
Throws<bool> bootLibrary(Thread& thread);

}  // namespace jkiln
