#pragma once

#include <vector>

#include "classfile/code.h"

namespace jkiln::jit {

// What a coverage tool such as JaCoCo has added to a method: it first puts an array in a local, and then sets
// one element of that on each path. That is much bytecode for little machine code.
class CoverageProbes {
 public:
  explicit CoverageProbes(const classfile::Code& code);

  // Whether the instruction is the store of a probe.
  bool storesAt(uint32_t bci) const;
  // One check of this covers them all.
  int32_t largestIndex() const { return largestIndex_; }
  uint32_t bytesWithin(uint32_t startBci, uint32_t endBci) const;

 private:
  struct Added {
    uint32_t startBci;
    uint32_t endBci;
  };

  std::vector<Added> added_;  // The prologue, and then each probe.
  int32_t largestIndex_ = 0;
};

}  // namespace jkiln::jit
