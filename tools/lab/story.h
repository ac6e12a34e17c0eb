#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/lab/run_log.h"

namespace jkiln::lab {

// What happened to a method, in sentences. `explain` prints them, and the page shows the same.

struct Sentence {
  std::optional<double> ms;
  std::string text;
  std::vector<std::string> details = {};
};

std::vector<Sentence> tellStory(const RunLog& log, const MethodLog& method);

// By bytecode index: what the compilers made of that instruction, in the method's own code and wherever it
// was inlined, and how that went.
std::map<uint32_t, std::vector<std::string>> tellPlaces(const MethodLog& method);

// Its hottest line, and where it ran. Empty if no sample found it, or the log has no stacks.
std::string tellWhereTimeWent(const MethodLog& method);

// The exits of one piece of code that are alike, in the order of their first.
struct ExitGroup {
  const Deoptimization* first;
  size_t count;
};
std::vector<ExitGroup> groupExits(const Compilation& compilation);

// Of all its compilations together, as "paid", or "paid, 1 wasted". Empty if it has none.
std::string paybackName(const MethodLog& method);

}  // namespace jkiln::lab
