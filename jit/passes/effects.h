#pragma once

#include <vector>

#include "jit/ir/ir.h"

namespace jkiln::jit {

// Whether the interpreter must not run it a second time.
bool hasSideEffect(const Node& node);
// Whether its state will do for any later deoptimization, up to the next side effect.
bool canRestartFrom(const Node& node);
// Whether it may be dropped if nothing uses it.
bool isRemovable(const Node& node);
// Whether it is a load that may be merged with another, or moved.
bool isPlainLoad(const Node& node);

// The memory of which some nodes make earlier knowledge useless: they write it, or order later loads of it.
class Clobbers {
 public:
  void add(const Node& node);
  void add(const std::vector<Block*>& blocks);

  bool isEmpty() const { return !everything_ && !allElements_ && aliases_.empty(); }
  bool includes(Alias alias) const;

 private:
  bool everything_ = false;
  bool allElements_ = false;
  std::vector<Alias> aliases_;
};

}  // namespace jkiln::jit
