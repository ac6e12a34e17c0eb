#include "runtime/base/signal_context.h"

#include <ucontext.h>

namespace jkiln::cpu {

uintptr_t programCounter(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
}

void setProgramCounter(void* context, uintptr_t address) {
  static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(address);
}

uintptr_t framePointer(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RBP];
}

uintptr_t firstHandlerArgument(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_R12];
}

}  // namespace jkiln::cpu
