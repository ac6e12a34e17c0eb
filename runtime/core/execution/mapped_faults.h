#pragma once

#include <atomic>
#include <csetjmp>
#include <cstdint>
#include <utility>

#include "runtime/base/throws.h"
#include "runtime/threads/signal_state.h"

// An access to a mapped file raises SIGBUS if the file has been cut short or its disk is full. That becomes
// an InternalError: at once in a native method, and at the next poll in compiled code, which has no state at
// an access and must run on with a value of no meaning.
namespace jkiln {

class Thread;

namespace cpu {

// Changes a signal's context so that the access at `address` does no harm, and whatever it loads is a value
// that it could have loaded. False if the instruction is not understood.
bool passAccess(void* context, uintptr_t address, Detour& detour);
// For SIGTRAP. False if no detour is under way.
bool endDetour(void* context, Detour& detour);

}  // namespace cpu

namespace detail {

bool tryMappedAccess(Thread& thread, void (*access)(const void* closure), const void* closure);

}  // namespace detail

// For the VM's own accesses outside the heap. False if `access` was cut short, so it must own nothing.
template <typename Access>
[[nodiscard]] bool tryMappedAccess(Thread& thread, const Access& access) {
  return detail::tryMappedAccess(
      thread, [](const void* closure) { (*static_cast<const Access*>(closure))(); }, &access);
}

Thrown throwMappedFault(Thread& thread);
// Where nothing can be thrown: has the thread's next poll do it.
void deferMappedFault(Thread& thread);
Throws<> throwDeferredMappedFault(Thread& thread);

// For the handlers of SIGBUS and of SIGTRAP. False if the signal is no such matter.
bool handleMappedFault(const void* address, void* context);
bool finishMappedFault(void* context);

}  // namespace jkiln
