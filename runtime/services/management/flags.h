#pragma once

#include <string>

namespace jkiln {

// The VM's settings under the names of HotSpot's flags, in the form of its -XX:+PrintFlagsFinal.
std::string describeFlags();
// For -XX:+PrintCommandLineFlags.
std::string describeGivenFlags();

}  // namespace jkiln
