#include "runtime/base/futex.h"

namespace jkiln {

void pauseProcessor(unsigned times) {
  for (; times > 0; --times) {
    __builtin_ia32_pause();
  }
}

}  // namespace jkiln
