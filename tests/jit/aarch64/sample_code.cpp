#include "tests/jit/sample_code.h"

#include <elf.h>

namespace jkiln::jit::samples {

MachineCode jumpToExternal() {
  return {.bytes = {0, 0, 0, 0x14},  // b
          .relocations = {{0, R_AARCH64_JUMP26, {Symbol::Kind::External}, 0}}};
}

MachineCode returnClass() {
  return {.bytes = {0, 0, 0, 0x90, 0, 0, 0, 0x91, 0xc0, 0x03, 0x5f, 0xd6},  // adrp x0; add x0, x0; ret
          .relocations = {{0, R_AARCH64_ADR_PREL_PG_HI21, {Symbol::Kind::Class}, 0},
                          {4, R_AARCH64_ADD_ABS_LO12_NC, {Symbol::Kind::Class}, 0}}};
}

}  // namespace jkiln::jit::samples
