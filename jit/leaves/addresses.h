#pragma once

#include <cstdint>
#include <string_view>

namespace jkiln::jit {

// That of the Leaf of that name, or zero.
uintptr_t addressOfLeaf(std::string_view name);

}  // namespace jkiln::jit
