#pragma once

#include <expected>
#include <string>

#include "jit/ir/machine_code.h"

namespace jkiln::jit {

class Graph;

// Turns a lowered graph into machine code. One thread uses it at a time.
class BackEnd {
 public:
  virtual ~BackEnd() = default;

  // Fails with a reason for the log. If there is a `listing`, the back end's own forms of the code are
  // appended.
  virtual std::expected<MachineCode, std::string> compile(const Graph& graph, std::string* listing) = 0;
};

}  // namespace jkiln::jit
