#include <algorithm>
#include <vector>

#include "jit/passes/editing.h"
#include "jit/passes/loops.h"
#include "jit/passes/motion.h"
#include "jit/passes/passes.h"

// A back end may do this too. Doing it here lets the checks on a reloaded reference go, with their states.
namespace jkiln::jit {
namespace {

// Bounds the time spent on each access.
constexpr size_t kMaxKnownPlaces = 64;

struct Place {
  Node* base;
  Node* index;
  Access access;

  explicit Place(const Node& node)
      : base(node.input(0)->unrefined()), index(node.input(1)), access(node.access) {}
  bool operator==(const Place&) const = default;
};

struct Content {
  Place place;
  Node* value;

  bool operator==(const Content&) const = default;
};

using KnownValues = std::vector<Content>;

bool isAllocation(const Node* node) { return node->is(Op::NewInstance) || node->is(Op::NewArray); }

// Whether `object` was allocated here, and `other` is certainly something else.
bool isNewAndDistinct(const Node* object, const Node* other) {
  return isAllocation(object) && object != other &&
         (isAllocation(other) || other->is(Op::Parameter) || other->is(Op::ObjectConstant));
}

bool mayOverlap(const Place& first, const Place& second) {
  if (first.access.alias != second.access.alias) return false;
  if (isNewAndDistinct(first.base, second.base) || isNewAndDistinct(second.base, first.base)) return false;
  const bool areConstant = first.index->is(Op::Constant) && second.index->is(Op::Constant);
  return !areConstant || first.access != second.access || first.index->immediate == second.index->immediate;
}

class LoadElimination {
 public:
  LoadElimination(Graph& graph, Facts& facts)
      : graph_(graph), facts_(facts), loops_(graph), atEnd_(graph.blockCount()) {}

  bool run() {
    for (Block* block : graph_.blocks) {
      memory_ = atStart(block);
      for (Node* node : *block) {
        visit(node);
      }
      atEnd_[block->id] = std::move(memory_);
    }
    return changed_;
  }

 private:
  static void forget(KnownValues& memory, const Clobbers& clobbers) {
    if (clobbers.isEmpty()) return;
    std::erase_if(memory,
                  [&](const Content& content) { return clobbers.includes(content.place.access.alias); });
  }

  // A predecessor in an irreducible cycle has not been visited, so it contributes nothing.
  KnownValues atStart(const Block* block) const {
    const Loop* loop = loops_.headedBy(block);
    KnownValues memory;
    bool isFirst = true;
    for (const Block* predecessor : block->predecessors) {
      if (loop != nullptr && loops_.contains(*loop, predecessor)) continue;
      const KnownValues& other = atEnd_[predecessor->id];
      if (std::exchange(isFirst, false)) {
        memory = other;
      } else {
        std::erase_if(memory, [&](const Content& content) { return !isAmong(other, content); });
      }
    }
    if (loop != nullptr && !memory.empty()) {
      Clobbers clobbers;
      clobbers.add(loop->blocks);
      forget(memory, clobbers);
    }
    return memory;
  }

  void visit(Node* node) {
    if (isPlainLoad(*node)) return visitLoad(node);
    if (node->is(Op::Store) && node->access.order == Order::Plain &&
        node->access.alias >= Alias::FirstElement) {
      const Place place(*node);
      std::erase_if(memory_, [&](const Content& content) { return mayOverlap(content.place, place); });
      return remember(place, node->input(2));
    }
    Clobbers clobbers;
    clobbers.add(*node);
    forget(memory_, clobbers);
  }

  void visitLoad(Node* load) {
    const Place place(*load);
    const auto found = std::ranges::find(memory_, place, &Content::place);
    if (found == memory_.end()) return remember(place, load);
    replaceKeepingType(graph_, facts_, load, found->value);
    changed_ = true;
  }

  void remember(const Place& place, Node* value) {
    if (memory_.size() == kMaxKnownPlaces) memory_.erase(memory_.begin());
    memory_.push_back({place, value});
  }

  Graph& graph_;
  Facts& facts_;
  Loops loops_;
  std::vector<KnownValues> atEnd_;
  KnownValues memory_;
  bool changed_ = false;
};

}  // namespace

bool eliminateLoads(Graph& graph, Facts& facts) { return LoadElimination(graph, facts).run(); }

}  // namespace jkiln::jit
