#pragma once

#include <expected>
#include <memory>
#include <string_view>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"
#include "runtime/base/level.h"

namespace jkiln::jit {

struct BuildRequest {
  MethodId method = MethodId::None;
  uint32_t osrBci = kNotOsr;
  Level level = Level::Llvm;
  bool isWary = false;           // LLVM's code for the method has been wrong before.
  int32_t surveyedCalls = 4096;  // A survey reports after so many, a power of two.
};

enum class Refusal : uint8_t {
  NoBytecode,
  TooLarge,
  Watched,          // By a debugger, for now.
  UnknownOsrState,  // The monitors held at the loop are not the same on every path to it.
};
std::string_view nameOf(Refusal refusal);

// Parses a method, with what it inlines. The graph's blocks are in reverse post order. If it has an
// Inliner, that refers to the facts.
std::expected<std::unique_ptr<Graph>, Refusal> buildGraph(Facts& facts, const Target& target,
                                                          const BuildRequest& request);

}  // namespace jkiln::jit
