#include "jit/driver/contained_back_end.h"

#include <tuple>

#include <fmt/core.h>

#include "runtime/base/warning.h"

namespace jkiln::jit {

std::expected<MachineCode, std::string> ContainedBackEnd::compile(const Graph& graph, std::string* listing) {
  if (abandonedCount_ == kMostAbandoned) return std::unexpected("too many compilations were abandoned");
  if (inner_ == nullptr) inner_.reset(create_(containment_));

  std::expected<MachineCode, std::string> code;
  const auto outcome = containment_.run([&] { code = inner_->compile(graph, listing); });
  if (outcome) return code;

  std::ignore = inner_.release();  // It was stopped halfway, so even its destructor cannot be trusted.
  if (++abandonedCount_ == kMostAbandoned) {
    warn("a back end has failed {} times, and is given up", kMostAbandoned);
  }
  return std::unexpected(kAbandoned + outcome.error());
}

}  // namespace jkiln::jit
