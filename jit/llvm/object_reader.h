#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>

#include "jit/ir/machine_code.h"
#include "jit/llvm/call_sites.h"

namespace jkiln::jit {

// Turns the ELF object of one function into our own format.
std::expected<MachineCode, std::string> readObject(std::span<const uint8_t> object, SideTables& tables,
                                                   const Graph& graph);

}  // namespace jkiln::jit
