#pragma once

#include <string>

namespace jkiln::launcher {

// Has the home's VM make its boot image, unless there is one. Whatever goes wrong, the home works without.
void ensureBootImage(const std::string& home);

}  // namespace jkiln::launcher
