#pragma once

#include <functional>
#include <memory>

#include "jit/ir/back_end.h"
#include "runtime/base/containment.h"

namespace jkiln::jit {

// The reason for a compilation that was stopped halfway starts so.
inline constexpr const char* kAbandoned = "abandoned: ";

// Turns a back end's failed check, or its passing of a limit, into one failed compilation.
class ContainedBackEnd final : public BackEnd {
 public:
  // Each abandoned compilation leaks its memory, so the back end is given only so many.
  static constexpr unsigned kMostAbandoned = 8;

  using Factory = std::function<BackEnd*(Containment&)>;

  ContainedBackEnd(Factory create, WorkLimits limits) : create_(std::move(create)), containment_(limits) {}

  std::expected<MachineCode, std::string> compile(const Graph& graph, std::string* listing) override;

 private:
  Factory create_;
  Containment containment_;
  std::unique_ptr<BackEnd> inner_;
  unsigned abandonedCount_ = 0;
};

}  // namespace jkiln::jit
