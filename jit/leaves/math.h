#pragma once

#include <cstdint>
#include <string_view>

// StrictMath's native methods. The JDK's own C functions compute them, as they do for the interpreter, but
// without the cost of JNI.
namespace jkiln::jit::leaf {

// The number of the function, or -1 if the JDK has none of that name.
int32_t findStrictFunction(std::string_view name);
// A function of one argument ignores `second`.
double callStrictFunction(int32_t function, double first, double second);

}  // namespace jkiln::jit::leaf
