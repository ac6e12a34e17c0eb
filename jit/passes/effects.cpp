#include "jit/passes/effects.h"

#include <algorithm>

#include "jit/passes/editing.h"

namespace jkiln::jit {

bool hasSideEffect(const Node& node) {
  if (!node.is(Op::CallLeaf)) return node.has(trait::kWrites) || node.is(Op::CaughtException);
  const LeafEffects effects = infoOf(node.leaf()).effects;
  return effects == LeafEffects::WritesArrays || effects == LeafEffects::WritesAll;
}

// The state of a pruned branch may hold an operand that only leads the other way.
bool canRestartFrom(const Node& node) {
  const bool isPrunedBranch = node.is(Op::Guard) && node.reason == DeoptReason::Unreached;
  return node.state != nullptr && node.state->resume == Resume::Reexecute && !isPrunedBranch;
}

bool isRemovable(const Node& node) {
  if (node.is(Op::CallLeaf))
    return !hasSideEffect(node) && infoOf(node.leaf()).effects != LeafEffects::Profile;
  if (node.is(Op::Load)) return node.access.order == Order::Plain;
  return !node.has(trait::kRequired);
}

bool isPlainLoad(const Node& node) {
  return node.is(Op::Load) && node.access.order == Order::Plain && !isUntyped(node.access.alias) &&
         node.access.alias != Alias::Runtime;
}

void Clobbers::add(const Node& node) {
  const Access& access = node.access;
  if (node.is(Op::Load)) {
    everything_ |= access.order == Order::Acquire || access.order == Order::Volatile;
  } else if (node.is(Op::Store) && access.alias != Alias::Any && access.order != Order::Volatile) {
    allElements_ |= access.alias == Alias::Raw;
    if (!includes(access.alias)) aliases_.push_back(access.alias);
  } else if (node.is(Op::CallLeaf) && infoOf(node.leaf()).effects == LeafEffects::WritesArrays) {
    allElements_ = true;
  } else {
    // A loop that spins on a plain field expects to see it change.
    everything_ |= hasSideEffect(node) || node.is(Op::SpinWait);
  }
}

void Clobbers::add(const std::vector<Block*>& blocks) {
  for (const Block* block : blocks) {
    for (const Node* node : *block) {
      add(*node);
      if (everything_) return;
    }
  }
}

bool Clobbers::includes(Alias alias) const {
  if (alias == Alias::Immutable) return false;
  return everything_ || (allElements_ && isElement(alias)) || isAmong(aliases_, alias);
}

}  // namespace jkiln::jit
