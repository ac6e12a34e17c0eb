#include "tests/jit/disassembler.h"

#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace jkiln::test {

std::vector<std::string> disassemble(std::span<const uint8_t> code, std::string_view options) {
  const std::string stem = fmt::format("{}jkiln-code-{}", testing::TempDir(), getpid());
  {
    std::ofstream input(stem + ".in");
    for (const uint8_t byte : code) {
      input << fmt::format("{:#04x}\n", byte);
    }
  }
  const std::string command =
      fmt::format("llvm-mc-22 --disassemble {0} '{1}.in' >'{1}.out' 2>&1", options, stem);
  EXPECT_EQ(std::system(command.c_str()), 0) << command;  // NOLINT(bugprone-command-processor)

  std::vector<std::string> lines;
  std::ifstream output(stem + ".out");
  for (std::string line; std::getline(output, line);) {
    std::istringstream words(line);
    std::string text;
    for (std::string word; words >> word && word != "#" && word != "//";) {
      text += (text.empty() ? "" : " ") + word;
    }
    if (!text.empty() && text != ".text") lines.push_back(text);
  }
  std::remove((stem + ".in").c_str());
  std::remove((stem + ".out").c_str());
  return lines;
}

}  // namespace jkiln::test
