#pragma once

#include <vector>

#include "jit/ir/effects.h"
#include "jit/ir/ir.h"

namespace jkiln::jit {

// Whether its state will do for any later deoptimization, up to the next side effect.
bool canRestartFrom(const Node& node);
// Whether it is a load that may be merged with another, or moved.
bool isPlainLoad(const Node& node);

// The memory of which some nodes make earlier knowledge useless: they write it, or order later loads of it.
class Clobbers {
 public:
  void add(const Node& node);
  void add(const std::vector<Block*>& blocks);

  bool isEmpty() const { return whole_ == Memory::None && aliases_.empty(); }
  bool includes(Alias alias) const;

 private:
  Memory whole_ = Memory::None;
  std::vector<Alias> aliases_;
};

}  // namespace jkiln::jit
