#include "tests/jit/sample_code.h"

#include <elf.h>

namespace jkiln::jit::samples {

MachineCode jumpToExternal() {
  return {.bytes = {0xe9, 0, 0, 0, 0},  // jmp
          .relocations = {{1, R_X86_64_PLT32, {Symbol::Kind::External}, -4}}};
}

MachineCode returnClass() {
  return {.bytes = {0xb8, 0, 0, 0, 0, 0xc3},  // mov eax; ret
          .relocations = {{1, R_X86_64_32, {Symbol::Kind::Class}, 0}}};
}

}  // namespace jkiln::jit::samples
