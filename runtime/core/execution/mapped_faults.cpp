#include "runtime/core/execution/mapped_faults.h"

#include <pthread.h>

#include <csignal>

#include "runtime/base/signal_context.h"
#include "runtime/code/code_registry.h"
#include "runtime/core/execution/exceptions.h"

namespace jkiln {

bool detail::tryMappedAccess(Thread& thread, void (*access)(const void* closure), const void* closure) {
  MappedFaultState& state = thread.control->mappedFault;
  sigjmp_buf exit;
  // Saving the signal mask would take a system call, so the handler restores it.
  if (sigsetjmp(exit, 0) != 0) return false;
  state.exit = &exit;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  access(closure);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  state.exit = nullptr;
  return true;
}

Thrown throwMappedFault(Thread& thread) {
  return throwNew(thread, "java/lang/InternalError", "a fault occurred in an unsafe memory access operation");
}

void deferMappedFault(Thread& thread) {
  MappedFaultState& state = thread.control->mappedFault;
  state.javaCallDepth = thread.javaCallDepth;
  state.isPending = true;
  thread.control->requestAttention();
}

Throws<> throwDeferredMappedFault(Thread& thread) {
  MappedFaultState& state = thread.control->mappedFault;
  if (!state.isPending.load(std::memory_order_relaxed)) return {};
  // Thrown in the loading or the initializer of a class, it would spoil that class for good.
  if (thread.javaCallDepth > state.javaCallDepth) {
    thread.control->requestAttention();
    return {};
  }
  state.isPending = false;
  return throwMappedFault(thread);
}

bool handleMappedFault(const void* address, void* context) {
  Thread* thread = Thread::current();
  if (thread == nullptr) return false;
  MappedFaultState& state = thread->control->mappedFault;
  if (sigjmp_buf* exit = std::exchange(state.exit, nullptr)) {
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
    siglongjmp(*exit, 1);
  }
  if (findCode(reinterpret_cast<const void*>(cpu::programCounter(context))) == nullptr ||
      !cpu::passAccess(context, reinterpret_cast<uintptr_t>(address), state.detour)) {
    return false;
  }
  deferMappedFault(*thread);
  return true;
}

bool finishMappedFault(void* context) {
  const Thread* thread = Thread::current();
  return thread != nullptr && cpu::endDetour(context, thread->control->mappedFault.detour);
}

}  // namespace jkiln
