#pragma once

#include <string_view>

#include "runtime/jvmti/environment.h"

namespace jkiln::jvmti {

// Without its prefix JVMTI_ERROR_. Empty if there is no such error.
std::string_view nameOfError(int error);

}  // namespace jkiln::jvmti
