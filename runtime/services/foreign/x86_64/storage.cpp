#include "runtime/services/foreign/places.h"

namespace jkiln::cpu {

const int8_t kStackStorage = 3;

// rdi, rsi, rdx, rcx, r8 and r9.
std::span<const uint32_t> cArgumentRegisters() {
  static constexpr auto kRegisters = std::to_array<uint32_t>({7, 6, 2, 1, 8, 9});
  return kRegisters;
}

}  // namespace jkiln::cpu
