#pragma once

#include <string_view>

#include "runtime/heap/object.h"

namespace jkiln::jvmti {

// Whether a variable of that type may hold the object, or null. It goes by names, and so loads no class.
bool fitsDescriptor(Ref object, std::string_view descriptor);

}  // namespace jkiln::jvmti
