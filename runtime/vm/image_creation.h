#pragma once

#include <string>

#include "runtime/base/throws.h"

namespace jkiln {

class Thread;

// -Xshare:dump. It loads the classes and copies them, boots the library, and copies what that has set aside.
// Returns what went wrong, or "".
Throws<std::string> createBootImage(Thread& thread);

}  // namespace jkiln
