#pragma once

#include <string_view>

#include "runtime/loading/class.h"
#include "runtime/support/throws.h"

// Where the boot loader finds classes: --patch-module, the module image, and -Xbootclasspath/a.
namespace jkiln {

struct Options;

// Ends the process with a message if the module image cannot be read.
void openBootClassPath(const Options& options);

// Reads and defines a class that is not yet loaded. Null if the boot loader has none of that name.
Throws<Class*> loadBootClass(Thread& thread, std::string_view name);

}  // namespace jkiln
