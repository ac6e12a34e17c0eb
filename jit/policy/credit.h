#pragma once

#include <cstdint>

namespace jkiln::jit {

// The time that a method, or one of its loops, has put towards better code.
struct Credit {
  uint32_t osrBci = 0;
  double sampledMillis = 0;
  double workMillis = 0;

  bool operator==(const Credit&) const = default;
};

}  // namespace jkiln::jit
