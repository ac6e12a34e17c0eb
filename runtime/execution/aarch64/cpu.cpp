#include <ucontext.h>

#include "runtime/execution/stubs.h"

namespace jkiln::cpu {

const size_t kIntegerRegisters = 24;

const size_t kPreservedResultRegister = 0;

const void* preservingEntry() { return nullptr; }

uintptr_t programCounter(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.pc;
}

void setProgramCounter(void* context, uintptr_t address) {
  static_cast<ucontext_t*>(context)->uc_mcontext.pc = address;
}

}  // namespace jkiln::cpu
