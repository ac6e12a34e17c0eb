#pragma once

#include <cstdint>
#include <string_view>

// The things of the VM that machine code refers to by name: these, each Leaf, and a few functions of the C
// library.
namespace jkiln::jit {

inline constexpr std::string_view kRuntimeEntryName = "runtimeEntry";
inline constexpr std::string_view kPreservingEntryName = "preservingEntry";
inline constexpr std::string_view kCardTableName = "cardTableBias";

// Zero if there is no such thing.
uintptr_t addressOfExternal(std::string_view name);

}  // namespace jkiln::jit
