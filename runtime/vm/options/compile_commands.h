#pragma once

#include <string_view>

#include "runtime/base/options.h"

// The options that choose methods.
namespace jkiln {

// Takes a list of `pkg.Class::method`, HotSpot's `pkg/Class.method`, or classes alone. False if it is empty.
bool addMethodPatterns(MethodPatterns& methods, std::string_view list);

// One of HotSpot's compile commands. False if it asks for something that jkiln does not do.
bool applyCompileCommand(CompilerOptions& options, std::string_view command);

}  // namespace jkiln
