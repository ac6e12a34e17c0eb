#pragma once

#include <optional>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// The `immediate` of the result of a pure operation whose inputs are all Op::Constant. Empty if it is none
// that is worked out at compile time, or if it divides by zero.
std::optional<int64_t> evaluate(const Node& node);

// Whether the condition holds of two integers, which are sign-extended.
bool holds(Condition condition, int64_t left, int64_t right);

}  // namespace jkiln::jit
