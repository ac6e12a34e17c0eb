#pragma once

#include <string>
#include <vector>

namespace jkiln {

// The classes whose code runs before a program's own, in one supported release or another. An image lays
// them out together, so the list matters only for speed.
std::vector<std::string> startupClasses();

}  // namespace jkiln
