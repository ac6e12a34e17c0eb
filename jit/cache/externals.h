#pragma once

#include <cstdint>
#include <string_view>

namespace jkiln::jit {

// That of a name in MachineCode::externals. Zero if there is no such thing.
uintptr_t addressOfExternal(std::string_view name);

}  // namespace jkiln::jit
