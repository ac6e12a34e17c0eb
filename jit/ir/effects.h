#pragma once

#include <cstdint>
#include <utility>

#include "runtime/abi/runtime_call.h"

namespace jkiln::jit {

struct Node;
enum class Alias : uint32_t;

// A set of the kinds of memory that compiled code sees change.
enum class Memory : uint8_t {
  None = 0,
  Runtime = 1,   // The VM's own: the thread, status words, profiles.
  Elements = 2,  // Of arrays, and memory outside the heap.
  Fields = 4,
  Program = Elements | Fields,
  All = Runtime | Program,
};

constexpr Memory operator|(Memory first, Memory second) {
  return static_cast<Memory>(std::to_underlying(first) | std::to_underlying(second));
}
constexpr bool overlap(Memory first, Memory second) {
  return (std::to_underlying(first) & std::to_underlying(second)) != 0;
}

// Where an access of that class may lie.
Memory memoryOf(Alias alias);

// What an operation does besides giving its result. The builder, the passes and LLVM's attributes all go by
// this one description.
struct Effects {
  Memory reads = Memory::None;
  // An earlier load from there may not stand in for a later one. So an operation that only orders loads, as
  // an acquire does, has All.
  Memory writes = Memory::None;
  // Of `writes` it touches only the class of its own Node::access.
  bool writesOneAlias = false;
  // The interpreter may not run it a second time, so no deoptimization goes back past it.
  bool happensOnce = false;
  // It may not be dropped when nothing uses it.
  bool isRequired = false;
};

// Of code that may do anything, or that orders other accesses as a lock does.
inline constexpr Effects kAnyEffects{
    .reads = Memory::All, .writes = Memory::All, .happensOnce = true, .isRequired = true};

Effects effectsOf(const Node& node);
// For a call whose exception, if it throws one, leaves compiled code.
Effects effectsOf(RuntimeCall call);

}  // namespace jkiln::jit
