#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <variant>
#include <vector>

#include "jit/ir/facts.h"
#include "jit/ir/ir.h"
#include "jit/passes/ranges.h"

namespace jkiln::jit {

// What the branches and guards that dominate a place have shown, for a walk down the dominator tree.
class Knowledge {
 public:
  Knowledge(Graph& graph, Facts& facts) : graph_(graph), facts_(facts), ranges_(graph) {}

  size_t mark() const { return changes_.size(); }
  void forgetSince(size_t mark);

  // The condition has that value from `position` on, where new Refines go. `guard` is null for a branch.
  void learn(Node* condition, bool value, Node* position, Node* guard);
  std::optional<bool> evaluate(Node* condition) const;
  // The guard that tested this very condition, or null.
  Node* guardOf(const Node* condition) const;

  const Ranges& ranges() const { return ranges_; }
  void narrow(Node* value, Range range);

  // The reference, as the node whose type says most.
  Node* bestView(Node* reference) const;
  void setBestView(Node* refine);

 private:
  // The ways in which two integers or references may be ordered, a bit for each.
  using Orders = uint8_t;

  // Each map's entry is zero until something is known.
  struct NodeChange {
    std::unordered_map<uint64_t, Node*>* map;
    uint64_t key;
    Node* before;
  };
  struct OrderChange {
    uint64_t key;
    Orders before;
  };
  struct RangeChange {
    Node* value;
    Range before;
  };

  void put(std::unordered_map<uint64_t, Node*>& map, uint64_t key, Node* value);
  void learnOrder(Condition condition, Node* left, Node* right);
  void learnRanges(Condition condition, Node* left, Node* right);
  void learnType(const Node* condition, bool value, Node* position, Node* guard);
  Orders possibleOrders(Node* left, Node* right) const;
  bool isMaskedBelow(const Node* index, const Node* length) const;
  std::optional<bool> evaluateType(const Node* condition) const;

  Graph& graph_;
  Facts& facts_;
  Ranges ranges_;
  // By condition: the guard that found it true, or else a Bool constant.
  std::unordered_map<uint64_t, Node*> conditions_;
  std::unordered_map<uint64_t, Node*> bestViews_;
  std::unordered_map<uint64_t, Orders> excludedOrders_;  // By the ids of both values.
  std::vector<std::variant<NodeChange, OrderChange, RangeChange>> changes_;
};

}  // namespace jkiln::jit
