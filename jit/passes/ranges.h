#pragma once

#include <cstdint>
#include <vector>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// The values that an Int may have, both ends included. It is empty only in code that cannot run.
struct Range {
  int64_t low = INT32_MIN;
  int64_t high = INT32_MAX;

  bool isNonNegative() const { return low >= 0; }
};

// The range of each Int, which its user may narrow.
class Ranges {
 public:
  // Knows the ranges that hold wherever a value is used.
  explicit Ranges(const Graph& graph);

  Range of(const Node* node) const;
  // From the present ranges of its inputs.
  Range derive(const Node& node) const;
  void set(const Node* node, Range range);

 private:
  std::vector<Range> ranges_;
};

}  // namespace jkiln::jit
