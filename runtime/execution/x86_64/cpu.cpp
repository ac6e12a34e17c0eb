#include <ucontext.h>

#include "runtime/execution/stubs.h"
#include "runtime/execution/x86_64/saved_registers.h"

namespace jkiln::cpu {

const size_t kIntegerRegisters = 12;

const size_t kPreservedResultRegister = kSavedIntegers.size() - 1;

extern "C" void jkilnPreservingEntrySse();
extern "C" void jkilnPreservingEntryAvx();

const void* preservingEntry() {
  return addressOf(__builtin_cpu_supports("avx") ? jkilnPreservingEntryAvx : jkilnPreservingEntrySse);
}

uintptr_t programCounter(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
}

void setProgramCounter(void* context, uintptr_t address) {
  static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(address);
}

}  // namespace jkiln::cpu
