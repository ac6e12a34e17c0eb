#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace jkiln::test {

// The instructions that `llvm-mc OPTIONS` finds, one a line, with single spaces and no comments. Its
// complaints are among them.
std::vector<std::string> disassemble(std::span<const uint8_t> code, std::string_view options);

}  // namespace jkiln::test
