#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// The methods of java.lang.Math that every tier takes from the C library in place of their bytecode, which
// calls StrictMath. HotSpot replaces them too. Its results and the C library's are nearly always the
// correctly rounded ones, so programs print the same on both VMs; StrictMath's are often one unit off, as for
// exp(1).
namespace jkiln {

// Math allows an error of one unit in the last place. glibc's log10 may exceed that, so it is not here.
inline constexpr auto kElementaryFunctions =
    std::to_array<std::string_view>({"pow", "exp", "log", "sin", "cos", "tan"});

// The number of the method with that name, if it is one of them.
std::optional<int32_t> findElementaryFunction(std::string_view name);
// A function of one argument ignores `second`.
double callElementaryFunction(int32_t function, double first, double second);

}  // namespace jkiln
