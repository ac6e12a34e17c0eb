#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>
#include <vector>

#include "jit/llvm/call_sites.h"
#include "runtime/abi/null_fault.h"

// The tables that LLVM writes beside one function. An empty span stands for a section that is not there.
namespace jkiln::jit {

std::expected<SafepointTable, std::string> readSafepoints(std::span<const uint8_t> stackMaps,
                                                          std::span<const uint8_t> exceptionTable,
                                                          std::span<const CallSite> sites,
                                                          uint64_t largestFrameBytes);
// Writes `call` wherever a site has left padding for it.
void fillPadding(std::span<uint8_t> code, std::span<const uint8_t> stackMaps, std::span<const CallSite> sites,
                 std::span<const uint8_t> call);
std::vector<NullFault> readNullFaults(std::span<const uint8_t> faultMaps);

}  // namespace jkiln::jit
