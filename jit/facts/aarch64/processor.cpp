#include <sys/auxv.h>

#include <fmt/core.h>

#include "jit/facts/host_target.h"
#include "jit/leaves/cipher_instructions.h"

namespace jkiln::jit {

std::string describeInstructionSets() {
  return fmt::format("aarch64 {:x} {:x}", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}

ProcessorFeatures hostFeatures() {
  return {.updatesAtomically = (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0,
          .hasCiphers = leaf::hasCipherInstructions()};
}

}  // namespace jkiln::jit
