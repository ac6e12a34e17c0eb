#include "runtime/base/signal_context.h"

#include <ucontext.h>

namespace jkiln::cpu {

uintptr_t programCounter(const void* context) {
  return static_cast<const ucontext_t*>(context)->uc_mcontext.pc;
}

void setProgramCounter(void* context, uintptr_t address) {
  static_cast<ucontext_t*>(context)->uc_mcontext.pc = address;
}

uintptr_t framePointer(const void* context) {
  constexpr int kFramePointer = 29;
  return static_cast<const ucontext_t*>(context)->uc_mcontext.regs[kFramePointer];
}

uintptr_t firstHandlerArgument(const void* context) {
  constexpr int kRegister = 20;
  return static_cast<const ucontext_t*>(context)->uc_mcontext.regs[kRegister];
}

}  // namespace jkiln::cpu
