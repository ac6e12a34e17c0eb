#include <cpuid.h>
#include <immintrin.h>

#include <fmt/core.h>

#include "jit/facts/host_target.h"
#include "jit/leaves/cipher_instructions.h"

namespace jkiln::jit {
namespace {

// Which registers the kernel saves, and so which instructions it allows.
[[gnu::target("xsave")]] uint64_t enabledRegisters() { return _xgetbv(0); }

}  // namespace

// The model is left out: it decides only how LLVM tunes.
std::string describeInstructionSets() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  std::string features =
      fmt::format("x86-64 {:x} {:x} {:x}", ecx, edx, (ecx & bit_OSXSAVE) != 0 ? enabledRegisters() : 0);
  if (__get_cpuid(0x8000'0001, &eax, &ebx, &ecx, &edx) != 0) features += fmt::format(" {:x} {:x}", ecx, edx);
  for (const unsigned subleaf : {0, 1}) {
    if (__get_cpuid_count(7, subleaf, &eax, &ebx, &ecx, &edx) == 0) break;
    features += fmt::format(" {:x} {:x} {:x} {:x}", eax, ebx, ecx, edx);
  }
  return features;
}

ProcessorFeatures hostFeatures() {
  return {.runsQuickCode = __builtin_cpu_supports("x86-64-v3") != 0,
          .hasCiphers = leaf::hasCipherInstructions(),
          .gathersBits = __builtin_cpu_supports("bmi2") != 0,
          .convertsHalves = __builtin_cpu_supports("x86-64-v3") != 0};
}

}  // namespace jkiln::jit
