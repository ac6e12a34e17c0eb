#include "jit/ir/verifier.h"

#include <algorithm>

#include <fmt/core.h>

namespace jkiln::jit {
namespace {

bool hasRightTypes(const Node& node) {
  const auto inputIs = [&](size_t index, Type type) { return node.input(index)->type == type; };
  const auto allFrom = [&](size_t start, Type type) {
    return std::ranges::all_of(node.inputs.subspan(start),
                               [&](const Use& input) { return input->type == type; });
  };
  switch (node.op) {
    case Op::Phi:
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::Rem:
    case Op::Min:
    case Op::Max:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Neg:
    case Op::JavaDiv:
    case Op::JavaRem:
    case Op::Refine: return allFrom(0, node.type);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return inputIs(0, node.type) && inputIs(1, Type::Int);
    case Op::Compare: return node.type == Type::Bool && inputIs(1, node.input(0)->type);
    case Op::Select: return inputIs(0, Type::Bool) && allFrom(1, node.type);
    case Op::Not:
    case Op::Guard:
    case Op::Branch: return inputIs(0, Type::Bool);
    case Op::Switch:
    case Op::Call: return inputIs(0, Type::Int);
    case Op::Load: return isInteger(node.input(1)->type) && node.type == typeOf(node.access.storage);
    case Op::Store:
    case Op::CompareExchange:
    case Op::Exchange:
    case Op::FetchAdd: return isInteger(node.input(1)->type) && allFrom(2, typeOf(node.access.storage));
    default: return true;
  }
}

bool hasRightSuccessors(const Node& terminator) {
  const size_t count = terminator.block->successors.size();
  if (terminator.onThrow == OnThrow::Handler) {
    return count == 2 && terminator.block->successor(0)->predecessors.size() == 1 &&
           terminator.block->successor(1)->predecessors.size() == 1 &&
           terminator.block->successor(1)->first->is(Op::CaughtException);
  }
  switch (terminator.op) {
    case Op::Jump: return count == 1;
    case Op::Branch: return count == 2;
    case Op::Switch:
      return count > 0 && std::ranges::all_of(terminator.cases,
                                              [&](const SwitchCase& row) { return row.successor < count; });
    default: return count == 0;
  }
}

// It works out dominance for itself, so that it does not trust the analysis whose users it checks.
class Verifier {
 public:
  explicit Verifier(const Graph& graph)
      : graph_(graph),
        order_(graph.blockCount()),
        dominator_(graph.blockCount()),
        position_(graph.nodeCount()) {}

  std::string findFlaw() {
    for (const Block* block : graph_.blocks) {
      if (const std::string_view flaw = checkShape(*block); !flaw.empty()) {
        return fmt::format("b{}: {}", block->id, flaw);
      }
    }
    findDominators();
    for (const Block* block : graph_.blocks) {
      if (dominator_[block->id] == nullptr) continue;
      for (Node* node : *block) {
        if (const std::string flaw = check(*node); !flaw.empty()) {
          return fmt::format("v{} ({}) in b{}: {}", node->id, infoOf(node->op).name, block->id, flaw);
        }
      }
    }
    return {};
  }

 private:
  std::string_view checkShape(const Block& block) {
    if (block.last == nullptr || !block.last->isTerminator()) return "no terminator";
    for (const Node* node : block) {
      position_[node->id] = ++nodesSeen_;
      if (node->block != &block || node->replacement != nullptr) return "a node that is not its own";
      if (node->isTerminator() && node != block.last) return "a terminator before the end";
      if (node->is(Op::Phi) && node->previous != nullptr && !node->previous->is(Op::Phi)) return "a late phi";
    }
    for (const Edge& edge : block.successors) {
      if (std::ranges::count(edge.target->predecessors, &block) != 1) return "a successor that disagrees";
    }
    for (const Block* predecessor : block.predecessors) {
      if (std::ranges::count(predecessor->successors, &block, &Edge::target) != 1) {
        return "a predecessor that disagrees";
      }
    }
    return hasRightSuccessors(*block.last) ? "" : "the wrong successors for its terminator";
  }

  // Cooper, Harvey and Kennedy's iteration, over a post order.
  void findDominators() {
    std::vector<const Block*> postOrder;
    std::vector<std::pair<const Block*, size_t>> path = {{graph_.entry(), 0}};
    order_[graph_.entry()->id] = UINT32_MAX;
    while (!path.empty()) {
      auto& [block, next] = path.back();
      if (next == block->successors.size()) {
        postOrder.push_back(block);
        order_[block->id] = static_cast<uint32_t>(postOrder.size());
        path.pop_back();
      } else if (const Block* successor = block->successor(next++); order_[successor->id] == 0) {
        order_[successor->id] = UINT32_MAX;
        path.emplace_back(successor, 0);
      }
    }
    postOrder.pop_back();
    std::ranges::reverse(postOrder);
    dominator_[graph_.entry()->id] = graph_.entry();
    for (bool changed = true; changed;) {
      changed = false;
      for (const Block* block : postOrder) {
        const Block* common = nullptr;
        for (const Block* predecessor : block->predecessors) {
          if (dominator_[predecessor->id] == nullptr) continue;
          common = common == nullptr ? predecessor : commonDominator(common, predecessor);
        }
        changed = std::exchange(dominator_[block->id], common) != common || changed;
      }
    }
  }

  const Block* commonDominator(const Block* first, const Block* second) const {
    while (first != second) {
      const Block*& lower = order_[first->id] < order_[second->id] ? first : second;
      lower = dominator_[lower->id];
    }
    return first;
  }

  bool isAvailable(const Node* value, const Block* block, uint32_t position) const {
    if (value->has(trait::kConstant) || dominator_[block->id] == nullptr) return true;
    if (value->block == nullptr) return false;
    if (value->block == block) return position_[value->id] < position;
    const Block* home = value->onThrow == OnThrow::Handler ? value->block->successor(0) : value->block;
    return dominator_[home->id] != nullptr && commonDominator(home, block) == home;
  }

  std::string check(Node& node) const {
    const int8_t expected = infoOf(node.op).inputCount;
    if (expected != OpInfo::kAnyCount && node.inputs.size() != static_cast<size_t>(expected)) {
      return "the wrong number of inputs";
    }
    const bool isPhi = node.is(Op::Phi);
    if (isPhi && node.inputs.size() != node.block->predecessors.size()) return "not one input a predecessor";
    for (size_t index = 0; index < node.inputs.size(); ++index) {
      const Node* input = node.input(index);
      if (input == nullptr) return "a missing input";
      const Block* place = isPhi ? node.block->predecessors[index] : node.block;
      if (!isAvailable(input, place, isPhi ? UINT32_MAX : position_[node.id])) {
        return fmt::format("input v{} does not dominate it", input->id);
      }
    }
    if (!hasRightTypes(node)) return "inputs of the wrong types";
    if (!node.has(trait::kHasState)) return {};
    if (node.state == nullptr) return "no state";

    std::string flaw;
    node.state->forEachValue([&](const Node* value) {
      const auto standsFor = [&](const VirtualState& object) { return object.object == value; };
      if (value->type == Type::Bool) flaw = fmt::format("v{} in its state is a Bool", value->id);
      if (!isAvailable(value, node.block, position_[node.id]) &&
          std::ranges::none_of(node.state->objects, standsFor)) {
        flaw = fmt::format("v{} in its state does not dominate it", value->id);
      }
    });
    return flaw;
  }

  const Graph& graph_;
  std::vector<uint32_t> order_;  // By block: its place in the post order, from 1.
  std::vector<const Block*> dominator_;
  std::vector<uint32_t> position_;  // By node: it rises within a block.
  uint32_t nodesSeen_ = 0;
};

}  // namespace

std::string findFlaw(const Graph& graph) { return Verifier(graph).findFlaw(); }

}  // namespace jkiln::jit
