#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace jkiln::jit {

// For the event log: what an optimization did at one place of the source, or why it did not.
struct Remark {
  uint32_t origin;        // As Node::origin.
  std::string_view kind;  // A literal. docs/event-log.md lists them.
  std::string subject;
  std::string detail = {};
};

}  // namespace jkiln::jit
