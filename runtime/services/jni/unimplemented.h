#pragma once

#include <cstdint>
#include <string_view>

namespace jkiln {

// The body of a function that foreign code calls and jkiln lacks. It leaves an UnsupportedOperationException
// pending, which names the function and the native method that needed it, and returns zero.
uintptr_t throwUnimplemented(std::string_view function);

// If the class belongs to a feature whose natives only HotSpot has, a clause that says so; else "".
std::string_view whyUnimplemented(std::string_view className);

}  // namespace jkiln
