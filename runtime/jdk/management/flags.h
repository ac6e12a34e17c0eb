#pragma once

#include <string>

namespace jkiln {

// The VM's settings under the names of HotSpot's flags, in the form of its -XX:+PrintFlagsFinal.
std::string describeFlags();

}  // namespace jkiln
