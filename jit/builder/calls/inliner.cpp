#include "jit/builder/calls/inliner.h"

#include <algorithm>
#include <queue>

#include "jit/builder/calls/inline_sites.h"
#include "jit/builder/calls/splice.h"
#include "jit/builder/tidying.h"

namespace jkiln::jit {

namespace {

// Each costs a round of passes.
constexpr uint32_t kMostTurns = 10;
constexpr uint32_t kMostSurveyTurns = 4;
// While a call waits for the passes, those that are worth so many times less wait too, to leave it room.
constexpr double kWaitingLead = 4;
// What an unknown callee is taken to be.
constexpr uint32_t kUsualBytes = 50;

// The value whose type or content says most of this one's.
Node* sourceOf(Node* value) {
  value = value->unrefined();
  return value->is(Op::Load) && value->input(0)->type == Type::Ref ? sourceOf(value->input(0)) : value;
}

uint32_t sizeOf(const Graph& graph) {
  uint32_t size = 0;
  for (const Block* block : graph.blocks) {
    for (const Node* node : *block) {
      if (!node->is(Op::Refine) && !node->is(Op::Jump) && !node->is(Op::Increment)) ++size;
    }
  }
  return size;
}

// Expands the calls that promise most first, so that the budget goes to them, wherever they stand.
class PriorityInliner final : public Inliner {
 public:
  PriorityInliner(std::unique_ptr<Build> build, uint32_t rootSize)
      : build_(std::move(build)), graph_(build_->graph), exemptSize_(-build_->spentBudget) {
    build_->spentBudget += rootSize;
  }

  bool takeTurn() override {
    if (turns_++ != 0) build_->spentBudget = sizeOf(graph_) - exemptSize_;
    firstUnoptimizedId_ = turns_ == 1 ? 0 : graph_.nodeCount();
    const bool wantsPasses =
        turns_ < (build_->level == Level::Llvm ? kMostTurns : kMostSurveyTurns) && expandBest();
    if (!wantsPasses) finish();
    tidy(graph_, build_->facts);
    return wantsPasses;
  }

 private:
  struct Candidate {
    double priority;
    Node* invoke;

    // The ids make the order the same in each run.
    bool operator<(const Candidate& other) const {
      return std::pair(priority, other.invoke->id) < std::pair(other.priority, invoke->id);
    }
  };

  // Returns whether a round of passes could lead to more.
  bool expandBest() {
    enqueue(graph_.blocks, 0);
    bool hasChanged = turns_ == 1;
    bool isAnyLeft = false;
    for (double leastPriority = 0; !queue_.empty() && queue_.top().priority >= leastPriority;) {
      const auto [priority, invoke] = queue_.top();
      queue_.pop();
      if (invoke->block == nullptr) continue;
      isAnyLeft |= invoke->isBoxing();  // It may turn out to be needless.
      if (invoke->isBoxing()) continue;
      if (isBound(*invoke)) {
        const InlineVerdict verdict = judgeInline(describeBound(*invoke));
        isAnyLeft |= verdict == InlineVerdict::OverBudget;
        if (!inlines(verdict)) continue;
        expand(invoke, Timing::Now);
      } else if (isSettled(*invoke) || (mayBindByProfile(*invoke) && !mustWait(*invoke))) {
        expand(invoke, Timing::BindNow);
      } else {
        isAnyLeft = true;
        if (mayBindByProfile(*invoke)) leastPriority = std::max(leastPriority, priority / kWaitingLead);
        hasChanged |= expandSourceOf(*invoke);
        continue;
      }
      hasChanged = true;
    }
    isAnyLeft |= !std::exchange(queue_, {}).empty();
    return hasChanged && isAnyLeft;
  }

  void finish() {
    build_->postponesCalls = false;
    graph_.sortBlocks();
    for (enqueue(graph_.blocks, 0); !queue_.empty(); queue_.pop()) {
      build_->spentBudget += splice(*build_, queue_.top().invoke, Timing::Now);
    }
    build_->publishRecords();
  }

  void expand(Node* invoke, Timing timing) {
    const size_t oldBlocks = graph_.blocks.size();
    const uint32_t oldNodes = graph_.nodeCount();
    build_->spentBudget += splice(*build_, invoke, timing);
    enqueue(std::span(graph_.blocks).subspan(oldBlocks), oldNodes);
  }

  // A call that makes the receiver of a frequent one, as that of an iterator does, cannot wait for its own
  // turn.
  bool expandSourceOf(const Node& invoke) {
    Node* source = inlinableSourceOf(invoke);
    if (source != nullptr) expand(source, Timing::Now);
    return source != nullptr;
  }

  void enqueue(std::span<Block* const> blocks, uint32_t leastId) {
    for (const Block* block : blocks) {
      for (Node* node : *block) {
        if (!node->is(Op::Invoke) || node->id < leastId) continue;
        const InlineSite unknown{.warmBytes = kUsualBytes, .frequency = block->frequency};
        queue_.push({priorityOf(isBound(*node) ? describeBound(*node) : unknown), node});
      }
    }
  }

  const PostponedCall& callOf(const Node& invoke) const { return build_->postponed[invoke.immediate]; }
  MethodKind kindOf(const Node& invoke) const { return build_->facts.about(callOf(invoke).link.method).kind; }

  bool isBound(const Node& invoke) const {
    return callOf(invoke).link.dispatch == Dispatch::Direct && !isHandlePrimitive(kindOf(invoke));
  }

  InlineSite describeBound(const Node& invoke) const {
    const std::vector<Node*> arguments(invoke.inputs.begin(), invoke.inputs.end());
    const FrameState& state = *invoke.state;
    return describe(
        *build_, {callOf(invoke).link.method, arguments, state.method, state.caller, invoke.block->frequency},
        0);
  }

  // The rest are of calls that are not bound.

  Node* selectorOf(const Node& invoke) const {
    return invoke.input(selectorIndexOf(kindOf(invoke), invoke.inputs.size()));
  }

  bool isSettled(const Node& invoke) const {
    const Node* selector = selectorOf(invoke);
    return isHandlePrimitive(kindOf(invoke)) ? selector->is(Op::ObjectConstant) : selector->refType.isExact;
  }

  // Else it would only become a call through a table, for which the last turn is soon enough.
  bool mayBindByProfile(const Node& invoke) const {
    if (!callOf(invoke).hasTypeProfile) return false;
    const SeenTypes seen = Odds(*build_, invoke.state->context()).receivers();
    return !seen.rows.empty() &&
           (seen.otherCount == 0 || seen.rows[0].count >= kDominantShare * static_cast<double>(seen.total));
  }

  Node* inlinableSourceOf(const Node& invoke) const {
    Node* source = sourceOf(selectorOf(invoke));
    const bool isCall = source->is(Op::Invoke) && !source->isBoxing() && isBound(*source);
    return isCall && inlines(judgeInline(describeBound(*source))) ? source : nullptr;
  }

  // Whether the passes may yet find the receiver's class, which is better than any profile. They learn
  // nothing of an argument of the root, or of what it holds. A survey runs none between the turns.
  bool mustWait(const Node& invoke) const {
    if (build_->level == Level::Surveying) return inlinableSourceOf(invoke) != nullptr;
    const Node* source = sourceOf(selectorOf(invoke));
    if (source->is(Op::Parameter) || source->is(Op::Call)) return false;
    return std::max(invoke.id, source->id) >= firstUnoptimizedId_ || inlinableSourceOf(invoke) != nullptr;
  }

  const std::unique_ptr<Build> build_;
  Graph& graph_;
  const int64_t exemptSize_;
  uint32_t turns_ = 0;
  uint32_t firstUnoptimizedId_ = 0;
  std::priority_queue<Candidate> queue_;
};

}  // namespace

std::unique_ptr<Inliner> makeInliner(std::unique_ptr<Build> build, uint32_t rootSize) {
  return std::make_unique<PriorityInliner>(std::move(build), rootSize);
}

}  // namespace jkiln::jit
