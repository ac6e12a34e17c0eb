#pragma once

#include "runtime/base/throws.h"

namespace jkiln {

class Thread;

// Makes the primitive types and their arrays. Mirrors can be made by now.
Throws<> startArrayClasses(Thread& thread);

}  // namespace jkiln
