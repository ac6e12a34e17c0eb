#include "runtime/code/hooks.h"

#include "runtime/threads/thread_control.h"

namespace jkiln {

void reportThrow(Thread& thread) {
  Hooks* hooks = hooksFor(Hook::Throws);
  if (hooks != nullptr &&
      std::exchange(thread.control->reportedException, thread.exception) != thread.exception)
    hooks->exceptionThrown(thread);
}

}  // namespace jkiln
