
#include "runtime/core/execution/stubs.h"

namespace jkiln::cpu {

const size_t kIntegerRegisters = 24;

const size_t kPreservedResultRegister = 0;

const void* preservingEntry() { return nullptr; }

}  // namespace jkiln::cpu
