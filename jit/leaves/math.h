#pragma once

#include <cstdint>
#include <string>
#include <vector>

// StrictMath's native methods. The JDK's own C functions compute them, as they do for the interpreter, but
// without the cost of JNI.
namespace jkiln::jit::leaf {

// Finds them in the JDK's library, before any is called. Returns their names by number, with an empty one for
// each that it lacks.
std::vector<std::string> bindStrictFunctions(void* javaLibrary);
// A function of one argument ignores `second`.
double callStrictFunction(int32_t function, double first, double second);

}  // namespace jkiln::jit::leaf
