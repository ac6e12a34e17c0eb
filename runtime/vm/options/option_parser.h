#pragma once

#include <string>
#include <vector>

#include "runtime/base/machine.h"
#include "runtime/base/options.h"

namespace jkiln {

// All that the settings of a VM depend on.
struct OptionSources {
  std::vector<std::string> arguments;  // From the launcher, or from a program that embeds the VM.
  bool ignoreUnrecognized = false;
  std::string javaHome;
  Machine host;
  Machine container;
  const char* (*environment)(const char* name) = [](const char*) -> const char* { return nullptr; };
};

struct ParsedOptions {
  Options options;
  std::vector<std::string> notes;  // Lines for the standard error.
  std::string error;               // If not empty, the VM must not start.
};

// Reads JAVA_TOOL_OPTIONS, the arguments and _JAVA_OPTIONS in that order; the last setting wins.
ParsedOptions parseOptions(const OptionSources& sources);

// One line for each option that has an effect.
std::string optionHelp();

}  // namespace jkiln
