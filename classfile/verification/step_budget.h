#pragma once

#include <cstddef>

#include "classfile/class_file.h"
#include "classfile/limits.h"

namespace jkiln::classfile {

// Keeps the time to verify a class in proportion to its size, whatever its shape.
class StepBudget {
 public:
  explicit StepBudget(const ClassFile& file) {
    for (const MethodInfo& method : file.methods) {
      total_ += kVerifierStepsPerCodeByte * method.code.size();
    }
  }

  // False once more has been spent than there was.
  bool spend(size_t steps) { return (spent_ += steps) <= total_; }
  size_t total() const { return total_; }

 private:
  size_t total_ = kVerifierStepsPerClass;
  size_t spent_ = 0;
};

}  // namespace jkiln::classfile
