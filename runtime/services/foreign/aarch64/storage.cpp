#include "runtime/services/foreign/places.h"

namespace jkiln::cpu {

const int8_t kStackStorage = 2;

// x0 to x7.
std::span<const uint32_t> cArgumentRegisters() {
  static constexpr auto kRegisters = std::to_array<uint32_t>({0, 1, 2, 3, 4, 5, 6, 7});
  return kRegisters;
}

}  // namespace jkiln::cpu
