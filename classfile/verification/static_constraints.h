#pragma once

#include <cstdint>
#include <vector>

#include "classfile/verification/method_context.h"

namespace jkiln::classfile {

// Where a method's instructions start.
class InstructionStarts {
 public:
  explicit InstructionStarts(uint32_t codeSize) : starts_(codeSize) {}

  void add(uint32_t bci) { starts_[bci] = true; }
  bool contains(uint32_t bci) const { return bci < starts_.size() && starts_[bci]; }
  // The end of a range may also be the end of the code.
  bool endsRange(uint32_t bci) const { return bci == starts_.size() || contains(bci); }

 private:
  std::vector<bool> starts_;
};

// JVMS 4.9.1, for reachable and unreachable code alike: instructions are whole, targets are instructions,
// locals are in range and constant-pool entries of the right kind. Every later step relies on that.
InstructionStarts checkStaticConstraints(MethodContext& context);

}  // namespace jkiln::classfile
