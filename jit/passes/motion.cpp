#include "jit/passes/motion.h"

#include <algorithm>

#include "jit/passes/editing.h"

namespace jkiln::jit {

// The state of a pruned branch may hold an operand that only leads the other way.
bool canRestartFrom(const Node& node) {
  const bool isPrunedBranch = node.is(Op::Guard) && node.reason == DeoptReason::Unreached;
  return node.state != nullptr && node.state->resume == Resume::Reexecute && !isPrunedBranch;
}

bool isPlainLoad(const Node& node) {
  return node.is(Op::Load) && node.access.order == Order::Plain && !isUntyped(node.access.alias) &&
         node.access.alias != Alias::Runtime;
}

void Clobbers::add(const Node& node) {
  const Effects effects = effectsOf(node);
  if (!effects.writesOneAlias) {
    whole_ = whole_ | effects.writes;
  } else if (!includes(node.access.alias)) {
    aliases_.push_back(node.access.alias);
  }
}

void Clobbers::add(const std::vector<Block*>& blocks) {
  for (const Block* block : blocks) {
    for (const Node* node : *block) {
      add(*node);
      if (whole_ == Memory::All) return;
    }
  }
}

bool Clobbers::includes(Alias alias) const {
  if (alias == Alias::Immutable) return false;
  return overlap(whole_, memoryOf(alias)) || isAmong(aliases_, alias);
}

}  // namespace jkiln::jit
