#include <vector>

#include "jit/passes/editing.h"
#include "jit/passes/motion.h"
#include "jit/passes/passes.h"

// States are most of what a back end spends its time on. A guard can do without its own if it deoptimizes to
// that of an earlier guard, with no side effect between: the interpreter then runs into the same surprise,
// and notes it in the profile. In case it does not, an exit that was once taken is not shared again.
namespace jkiln::jit {
namespace {

bool isNotedByInterpreter(DeoptReason reason) {
  switch (reason) {
    case DeoptReason::Unreached:
    case DeoptReason::NullCheck:
    case DeoptReason::RangeCheck:
    case DeoptReason::ZeroDivisor:
    case DeoptReason::NegativeSize:
    case DeoptReason::CastCheck:
    case DeoptReason::ArrayStore:
    case DeoptReason::ClassGuess: return true;
    default: return false;
  }
}

bool canLead(Facts& facts, const Node& guard) {
  return canRestartFrom(guard) &&
         !facts.hasFailed(guard.state->method, guard.state->bci, DeoptReason::SharedExit);
}

}  // namespace

bool shareExits(Graph& graph, Facts& facts) {
  std::vector<Node*> leaderAtEnd(graph.blockCount());
  bool changed = false;
  for (const Block* block : graph.blocks) {
    Node* leader = commonToPredecessors(block, leaderAtEnd);
    for (Node* node : *block) {
      // Past a safepoint, the leader's references would have to be kept up for the exit alone.
      if (effectsOf(*node).happensOnce || node->has(trait::kSafepoint)) leader = nullptr;
      if (!node->is(Op::Guard) || !isNotedByInterpreter(node->reason)) continue;
      if (leader != nullptr) {
        node->state = leader->state;
        node->reason = leader->reason = DeoptReason::SharedExit;
        changed = true;
      } else if (canLead(facts, *node)) {
        leader = node;
      }
    }
    leaderAtEnd[block->id] = leader;
  }
  return changed;
}

}  // namespace jkiln::jit
