#include <ranges>
#include <unordered_map>

#include "jit/ir/folding.h"
#include "jit/passes/dominators.h"
#include "jit/passes/editing.h"
#include "jit/passes/passes.h"
#include "jit/passes/ssa_repair.h"

// A phi hides what each path knows of a value: that it is a constant, of one class, or a new object.
namespace jkiln::jit {

namespace {

// What a path gains, in the nodes that it is worth copying for.
constexpr uint32_t kGainOfTest = 8;
constexpr uint32_t kGainOfNewObject = 16;
constexpr uint32_t kGainOfCall = 32;

constexpr uint32_t kMostNodesOfCopy = 48;
constexpr uint32_t kMostNodesInAll = 400;
constexpr double kLeastFrequency = 0.05;
// Beyond so many, as after a switch, the copies would crowd out more than they save.
constexpr size_t kMostPaths = 4;

// Works out what would become of a merge's nodes on one path into it, without changing the graph.
class Trial {
 public:
  Trial(Graph& graph, Facts& facts, const Block& merge, size_t path) : graph_(graph), facts_(facts) {
    for (Node* phi : phisOf(&merge)) {
      values_[phi] = phi->input(path);
    }
  }

  uint32_t gainOf(Node* node) {
    if (node->inputs.empty() ||
        std::ranges::none_of(node->inputs, [&](Node* input) { return values_.contains(input); }))
      return 0;
    const Node* first = valueOf(node->input(0));
    if (node->is(Op::Guard) || node->is(Op::Branch) || node->is(Op::Switch))
      return first->is(Op::Constant) ? kGainOfTest : 0;
    if (node->is(Op::Invoke))
      return first->refType.isExact && !node->input(0)->refType.isExact ? kGainOfCall : 0;
    if (!node->has(trait::kPure) && !node->is(Op::Refine) && !node->is(Op::Load)) return 0;

    const Node* base = valueOf(node->input(0))->unrefined();
    Node* copy = graph_.copyNode(*node);
    for (Use& input : copy->inputs) {
      input = valueOf(input);
    }
    values_[node] = fold(graph_, facts_, copy);
    return node->is(Op::Load) && (base->isAllocation() || base->isBoxing()) ? kGainOfNewObject : 0;
  }

 private:
  Node* valueOf(Node* node) const {
    const auto found = values_.find(node);
    return found != values_.end() ? found->second : node;
  }

  Graph& graph_;
  Facts& facts_;
  std::unordered_map<const Node*, Node*> values_;
};

class Duplication {
 public:
  Duplication(Graph& graph, Facts& facts) : graph_(graph), facts_(facts) {}

  bool run() {
    // Every choice is made while the order of the blocks still holds.
    const Dominators dominators(graph_);
    std::vector<Choice> choices;
    for (Block* block : graph_.blocks) {
      if (Choice choice = choose(dominators, block); !choice.paths.empty())
        choices.push_back(std::move(choice));
    }
    if (choices.empty()) return false;
    for (const Choice& choice : choices) {
      prepare(choice);
    }
    Uses uses(graph_);
    for (const Choice& choice : choices) {
      duplicate(choice, uses);
    }
    graph_.sortBlocks();
    return true;
  }

 private:
  struct Choice {
    Block* merge;
    Node* last = nullptr;       // Of those to copy.
    std::vector<size_t> paths;  // Among its predecessors, rising.
    uint32_t size = 0;
  };

  // A loop keeps its one header and its latches, and a call its own successors.
  static bool mayCopy(const Dominators& dominators, const Node& node) {
    if (!node.isTerminator()) return true;
    const auto retreats = [&](const Edge& edge) { return dominators.retreats(node.block, edge.target); };
    return (node.is(Op::Branch) || node.is(Op::Switch)) &&
           std::ranges::none_of(node.block->successors, retreats);
  }

  Choice choose(const Dominators& dominators, Block* block) {
    Choice choice{.merge = block};
    const auto retreats = [&](const Block* from) { return dominators.retreats(from, block); };
    if (!block->first->is(Op::Phi) || std::ranges::any_of(block->predecessors, retreats)) return choice;
    for (size_t path = 0; path < block->predecessors.size(); ++path) {
      Block* from = block->predecessors[path];
      if (from->frequency * edgeBetween(from, block).probability >= kLeastFrequency)
        consider(dominators, choice, path);
    }
    // The last path keeps the block itself.
    if (choice.paths.size() == block->predecessors.size()) choice.paths.pop_back();
    const size_t nodes = choice.size * choice.paths.size();
    if (choice.paths.size() > kMostPaths || nodes > nodesLeft_) return {.merge = block};
    nodesLeft_ -= nodes;
    return choice;
  }

  void consider(const Dominators& dominators, Choice& choice, size_t path) {
    Trial trial(graph_, facts_, *choice.merge, path);
    uint32_t size = 0;
    uint32_t gain = 0;
    for (Node* node = choice.merge->firstAfterPhis(); node != nullptr && size < kMostNodesOfCopy;
         node = node->next) {
      if (!mayCopy(dominators, *node)) return;
      if (!node->is(Op::Refine)) ++size;
      const uint32_t ownGain = trial.gainOf(node);
      gain += ownGain;
      if (ownGain == 0 || gain < size) continue;
      if (choice.paths.empty() || choice.paths.back() != path) choice.paths.push_back(path);
      if (size > choice.size) std::tie(choice.size, choice.last) = std::pair(size, node);
    }
  }

  // Leaves the merge with only what is to be copied.
  void prepare(const Choice& choice) {
    if (choice.last->isTerminator()) return;
    Block* rest = graph_.splitBefore(choice.last->next);
    choice.merge->append(graph_.newNode(Op::Jump, Type::Void));
    choice.merge->addSuccessor(rest);
  }

  void duplicate(const Choice& choice, Uses& uses) {
    Block* merge = choice.merge;
    std::unordered_map<Node*, std::vector<Node*>> copies;
    for (const size_t path : std::views::reverse(choice.paths)) {
      Block* copy = copyFor(merge, path, copies);
      for (Node* node : *copy) {
        uses.add(node);
      }
    }
    for (const Edge& edge : merge->successors) {
      std::ranges::for_each(phisOf(edge.target), [&](Node* phi) { uses.add(phi); });
    }
    for (Node* node : *merge) {
      repairSsa(graph_, uses, node, copies[node]);
    }
  }

  // The phis of its successors are given the merge's own values, for the repair to replace.
  Block* copyFor(Block* merge, size_t path, std::unordered_map<Node*, std::vector<Node*>>& copies) {
    Block* from = merge->predecessors[path];
    Block* block = graph_.newBlock(from->frequency * edgeBetween(from, merge).probability);
    const auto copyOf = [&](Node* value) {
      return value != nullptr && value->block == merge ? copies[value].back() : value;
    };
    for (Node* node : *merge) {
      Node* copy = graph_.copyNode(*node);
      if (node->is(Op::Phi)) {
        copy->inputs = copy->inputs.subspan(path, 1);
      } else {
        std::ranges::transform(copy->inputs, copy->inputs.begin(), copyOf);
        copy->guard = copyOf(node->guard);
        copy->state = mapState(graph_, node->state, copyOf);
      }
      copies[node].push_back(block->append(copy));
    }
    for (const Edge& edge : merge->successors) {
      const size_t position = edge.target->indexOfPredecessor(merge);
      for (Node* phi : phisOf(edge.target)) {
        graph_.addInput(phi, phi->input(position));
      }
      block->addSuccessor(edge.target, edge.probability);
    }
    merge->frequency = std::max(merge->frequency - block->frequency, 0.0);
    redirectEdge(from, merge, block);
    return block;
  }

  Graph& graph_;
  Facts& facts_;
  size_t nodesLeft_ = kMostNodesInAll;
};

}  // namespace

bool duplicateMerges(Graph& graph, Facts& facts) { return Duplication(graph, facts).run(); }

}  // namespace jkiln::jit
