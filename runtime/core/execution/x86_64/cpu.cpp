
#include "runtime/abi/x86_64/saved_registers.h"
#include "runtime/core/execution/stubs.h"

namespace jkiln::cpu {

const size_t kIntegerRegisters = 12;

const size_t kPreservedResultRegister = kSavedIntegers.size() - 1;

extern "C" void jkilnPreservingEntrySse();
extern "C" void jkilnPreservingEntryAvx();

const void* preservingEntry() {
  return addressOf(__builtin_cpu_supports("avx") ? jkilnPreservingEntryAvx : jkilnPreservingEntrySse);
}

}  // namespace jkiln::cpu
