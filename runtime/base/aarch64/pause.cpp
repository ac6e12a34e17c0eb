#include "runtime/base/futex.h"

namespace jkiln {

// YIELD does nothing on a core that has one thread. ISB waits about as long as x86-64's PAUSE.
void pauseProcessor(unsigned times) {
  constexpr unsigned kFullSystem = 15;
  for (; times > 0; --times) {
    __builtin_arm_isb(kFullSystem);
  }
}

}  // namespace jkiln
