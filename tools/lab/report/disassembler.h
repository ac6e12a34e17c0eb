#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace jkiln::lab {

struct MachineInstruction {
  uint32_t offset;
  std::string text;
};

// By LLVM. `cpu` is as `uname -m` has it; the code of another processor than this comes out as bytes.
std::vector<MachineInstruction> disassemble(const std::string& cpu, std::span<const uint8_t> code);

}  // namespace jkiln::lab
