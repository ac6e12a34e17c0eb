#include "jit/ir/facts.h"

#include <fmt/core.h>

namespace jkiln::jit {

std::string MethodFacts::fullName() const {
  return fmt::format("{}::{}{}", classfile::dottedName(holderName), name, descriptor);
}

}  // namespace jkiln::jit
