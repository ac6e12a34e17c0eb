#include "runtime/code/compiled_method.h"

namespace jkiln {

CompiledMethod* findOsrCode(const Method* method, uint32_t bci) {
  CompiledMethod* code = method->firstOsr;
  while (code != nullptr && code->osrBci != bci) {
    code = code->nextOsr;
  }
  return code;
}

}  // namespace jkiln
