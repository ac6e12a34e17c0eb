#include <sys/auxv.h>

#include <fmt/core.h>

#include "jit/store/machine_key.h"

namespace jkiln::jit {

std::string describeProcessor() {
  return fmt::format("aarch64 {:x} {:x}", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}

}  // namespace jkiln::jit
