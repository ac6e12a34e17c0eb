#include "runtime/code/null_faults.h"

#include <algorithm>

#include "runtime/base/signal_context.h"
#include "runtime/code/code_registry.h"

namespace jkiln {

bool handleNullFault(void* context) {
  const uintptr_t address = cpu::programCounter(context);
  const CompiledMethod* code = findCode(reinterpret_cast<const void*>(address));
  if (code == nullptr) return false;
  const auto start = reinterpret_cast<uintptr_t>(code->code.data());
  const auto fault = std::ranges::find(code->nullFaults, address - start, &NullFault::faultOffset);
  if (fault == code->nullFaults.end()) return false;
  cpu::setProgramCounter(context, start + fault->handlerOffset);
  return true;
}

}  // namespace jkiln
