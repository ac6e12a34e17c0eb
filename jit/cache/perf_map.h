#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace jkiln::jit {

// Names code for Linux's perf, by appending to /tmp/perf-PID.map.
void addToPerfMap(std::span<const uint8_t> code, std::string_view name);

}  // namespace jkiln::jit
