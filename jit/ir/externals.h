#pragma once

#include <cstdint>
#include <string_view>

// The things of the VM that machine code refers to by name: these, each Leaf, and a few functions of the C
// library.

namespace jkiln::jit {

// The entries for a RuntimeCall.
inline constexpr std::string_view kRuntimeEntryName = "runtimeEntry";
inline constexpr std::string_view kPreservingEntryName = "preservingEntry";

// The addresses below 2 GiB that the IR can name.
enum class ExternalAddress : uint8_t { CardTableBias };

constexpr std::string_view nameOf(ExternalAddress address) {
  switch (address) {
    case ExternalAddress::CardTableBias: return "cardTableBias";
  }
}

}  // namespace jkiln::jit
