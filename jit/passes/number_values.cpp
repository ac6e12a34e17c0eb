#include <algorithm>
#include <array>
#include <unordered_map>

#include "jit/ir/folding.h"
#include "jit/passes/counters.h"
#include "jit/passes/editing.h"
#include "jit/passes/knowledge.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

namespace jkiln::jit {
namespace {

// All that the value of a pure node depends on.
struct Key {
  Op op;
  Type type;
  Condition condition;
  JavaType storage;
  std::array<uint32_t, 3> inputs{};
  int64_t immediate;

  explicit Key(const Node& node)
      : op(node.op),
        type(node.type),
        condition(node.condition),
        storage(node.access.storage),
        immediate(node.immediate) {
    std::ranges::transform(node.inputs, inputs.begin(), [](Node* input) { return input->unrefined()->id; });
    if (node.has(trait::kCommutative) && inputs[0] > inputs[1]) std::swap(inputs[0], inputs[1]);
  }

  bool operator==(const Key&) const = default;

  struct Hash {
    size_t operator()(const Key& key) const {
      auto hash = static_cast<size_t>(key.op);
      for (const uint32_t input : key.inputs) {
        hash = hash * 8191 + input;
      }
      return hash;
    }
  };
};

class Numbering {
 public:
  Numbering(Graph& graph, Facts& facts) : graph_(graph), facts_(facts), loops_(graph), known_(graph, facts) {}

  bool run() {
    struct Scope {
      const Block* block;
      size_t mark;
    };
    std::vector<Scope> scopes;
    for (Block* block : loops_.dominators().preorder()) {
      for (; !scopes.empty() && !dominates(scopes.back().block, block); scopes.pop_back()) {
        known_.forgetSince(scopes.back().mark);
      }
      scopes.push_back({block, known_.mark()});
      visit(block);
    }
    return changed_;
  }

 private:
  bool dominates(const Block* above, const Block* below) const {
    return loops_.dominators().dominates(above, below);
  }

  void replace(Node* node, Node* value) {
    node->replaceWith(value);
    changed_ = true;
  }

  void visit(Block* block) {
    mergePhis(block);
    Node* start = block->firstAfterPhis();
    learnFromEdge(block, start);
    if (const Loop* loop = loops_.headedBy(block)) boundCounter(*loop);
    for (Block::Iterator position(start); position != Block::end(); ++position) {
      Node* node = *position;
      if (node->is(Op::Refine)) {
        visitRefine(node);
      } else if (node->is(Op::Guard)) {
        visitGuard(node);
      } else if (node->is(Op::Branch)) {
        decide(node);
      } else if (node->is(Op::Invoke)) {
        sharpenArguments(node);
      } else if (node->has(trait::kPure) || node->is(Op::Load)) {
        visitValue(node);
      }
    }
  }

  void mergePhis(const Block* block) {
    std::vector<Node*> distinct;
    for (Node* phi : phisOf(block)) {
      const auto twin = std::ranges::find_if(distinct, [&](const Node* other) {
        return std::ranges::equal(other->inputs, phi->inputs, {}, &Use::get, &Use::get);
      });
      if (twin == distinct.end()) {
        distinct.push_back(phi);
      } else {
        (*twin)->refType = bothOf(facts_, (*twin)->refType, phi->refType);
        replace(phi, *twin);
      }
    }
  }

  void learnFromEdge(const Block* block, Node* start) {
    if (block->predecessors.size() != 1) return;
    const Block* from = block->predecessors.front();
    if (from->last->is(Op::Branch))
      known_.learn(from->last->input(0), from->successor(0) == block, start, nullptr);
  }

  // A counter that cannot wrap never falls back behind its start.
  void boundCounter(const Loop& loop) {
    const std::optional<Counter> counter = findCounter(loops_, loop);
    if (!counter || counter->phi->type != Type::Int || counter->tested != counter->phi) return;
    if (loop.header->predecessors.size() != loop.latches.size() + 1 || counter->mayWrap(known_.ranges()))
      return;
    const auto start =
        std::ranges::find_if(counter->phi->inputs, [&](Node* input) { return input != counter->stepped; });
    const Range range = known_.ranges().of(*start);
    known_.narrow(counter->phi, counter->rises() ? Range{.low = range.low} : Range{.high = range.high});
  }

  void visitRefine(Node* refine) {
    if (isUnknownCast(refine)) return known_.setBestView(refine);
    Node* view = known_.bestView(refine->input(0));
    if (view->has(trait::kConstant) || implies(facts_, view->refType, refine->refType))
      return replace(refine, view);
    refine->inputs[0] = view;
    refine->refType = bothOf(facts_, view->refType, refine->refType);
    known_.setBestView(refine);
  }

  // The callee is parsed with the types that its arguments have.
  void sharpenArguments(const Node* invoke) {
    for (Use& argument : invoke->inputs) {
      Node* view = known_.bestView(argument);
      if (!implies(facts_, argument->refType, view->refType) &&
          implies(facts_, view->refType, argument->refType))
        argument = view;
    }
  }

  void visitGuard(Node* guard) {
    Node* condition = guard->input(0);
    if (Node* earlier = known_.guardOf(condition)) return replace(guard, earlier);
    if (awaitsHoisting(guard) || !decide(guard)) known_.learn(condition, true, guard->next, guard);
  }

  // Without its check, an invariant load could not leave its loop.
  bool awaitsHoisting(const Node* guard) const {
    const Loop* loop = loops_.loopOf(guard->block);
    const Node* condition = guard->input(0);
    return loop != nullptr && guard->reason == DeoptReason::RangeCheck && condition->is(Op::Compare) &&
           std::ranges::all_of(condition->inputs,
                               [&](Node* input) { return loops_.isInvariant(*loop, input); });
  }

  bool decide(Node* test) {
    const std::optional<bool> value = known_.evaluate(test->input(0));
    if (!value) return false;
    test->inputs[0] = graph_.boolConstant(*value);
    changed_ = true;
    return true;
  }

  void visitValue(Node* node) {
    if (node->is(Op::ClassOf)) {
      const RefType type = known_.bestView(node->input(0))->refType;
      if (type.isExact) return replace(node, graph_.classConstant(type.klass));
    }
    if (Node* folded = fold(graph_, facts_, node); folded != node) {
      replaceKeepingType(graph_, facts_, node, folded);
      changed_ = true;
      return;
    }
    if (node->is(Op::Load)) return;
    const Range range = node->type == Type::Int ? known_.ranges().derive(*node) : Range{};
    // In this order of blocks, a node that does not dominate the present one dominates no later one.
    Node*& earlier = values_[Key(*node)];
    if (earlier != nullptr && dominates(earlier->block, node->block)) {
      replaceKeepingType(graph_, facts_, node, earlier);
      changed_ = true;
    } else {
      earlier = node;
    }
    if (node->type == Type::Int) known_.narrow(earlier, range);
  }

  Graph& graph_;
  Facts& facts_;
  Loops loops_;
  Knowledge known_;
  std::unordered_map<Key, Node*, Key::Hash> values_;
  bool changed_ = false;
};

}  // namespace

bool numberValues(Graph& graph, Facts& facts) { return Numbering(graph, facts).run(); }

}  // namespace jkiln::jit
