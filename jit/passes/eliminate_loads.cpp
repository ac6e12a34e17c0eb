#include <algorithm>
#include <vector>

#include "jit/ir/folding.h"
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
  Node* value;                   // Null if the paths into `merge` each knew a different one.
  bool isFinal = false;          // No call changes it, unless by reflection.
  bool hasPassedWrites = false;  // So only that keeps it known.
  Block* merge = nullptr;
};

using KnownValues = std::vector<Content>;

// Whether `object` was allocated here, and `other` is certainly something else.
bool isNewAndDistinct(const Node* object, const Node* other) {
  return object->isAllocation() && object != other &&
         (other->isAllocation() || other->is(Op::Parameter) || other->is(Op::ObjectConstant));
}

bool mayOverlap(const Place& first, const Place& second) {
  if (first.access.alias != second.access.alias) return false;
  if (isNewAndDistinct(first.base, second.base) || isNewAndDistinct(second.base, first.base)) return false;
  const bool areConstant = first.index->is(Op::Constant) && second.index->is(Op::Constant);
  return !areConstant || first.access != second.access || first.index->immediate == second.index->immediate;
}

template <typename MayChange>
void forgetIf(KnownValues& memory, MayChange mayChange) {
  for (Content& content : memory) {
    content.hasPassedWrites |= mayChange(content);
  }
  std::erase_if(memory, [](const Content& content) { return content.hasPassedWrites && !content.isFinal; });
}

// `merge` is null where no phi may be made.
void keepCommon(KnownValues& memory, const KnownValues& others, Block* merge) {
  KnownValues common;
  for (Content content : memory) {
    const auto other = std::ranges::find(others, content.place, &Content::place);
    if (other == others.end()) continue;
    if (other->value != content.value || other->merge != content.merge) {
      if (merge == nullptr) continue;
      content.value = nullptr;
      content.merge = merge;
    }
    content.isFinal &= other->isFinal;
    content.hasPassedWrites |= other->hasPassedWrites;
    common.push_back(content);
  }
  memory = std::move(common);
}

class LoadElimination {
 public:
  LoadElimination(Graph& graph, Facts& facts)
      : graph_(graph), facts_(facts), loops_(graph), atEnd_(graph.blockCount()), phis_(graph.blockCount()) {}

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
    forgetIf(memory, [&](const Content& content) { return clobbers.includes(content.place.access.alias); });
  }

  // A predecessor in an irreducible cycle has not been visited, so it contributes nothing.
  KnownValues atStart(Block* block) const {
    const Loop* loop = loops_.headedBy(block);
    KnownValues memory;
    bool isFirst = true;
    for (const Block* predecessor : block->predecessors) {
      if (loop != nullptr && loops_.contains(*loop, predecessor)) continue;
      const KnownValues& other = atEnd_[predecessor->id];
      if (std::exchange(isFirst, false)) {
        memory = other;
      } else {
        keepCommon(memory, other, loop == nullptr ? block : nullptr);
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
      std::erase_if(memory_, [&](const Content& content) { return content.place == place; });
      forgetIf(memory_, [&](const Content& content) { return mayOverlap(content.place, place); });
      const bool isFinal = place.base->is(Op::NewInstance) && isField(place.access.alias) &&
                           facts_.about(fieldOf(place.access.alias)).keepsFirstValue;
      return remember({place, node->input(2), isFinal});
    }
    if (node->is(Op::Store) || node->is(Op::CompareExchange) || node->is(Op::Exchange) ||
        node->is(Op::FetchAdd))
      forgetWritten(Place(*node));
    Clobbers clobbers;
    clobbers.add(*node);
    forget(memory_, clobbers);
  }

  // Even a final field: Unsafe may have found its offset by other means than asking.
  void forgetWritten(const Place& written) {
    std::erase_if(memory_, [&](const Content& content) {
      return content.place.base == written.base &&
             (written.access.alias == Alias::Any || written.access.alias == content.place.access.alias);
    });
  }

  void visitLoad(Node* load) {
    const Place place(*load);
    const auto found = std::ranges::find(memory_, place, &Content::place);
    if (found == memory_.end()) return remember({place, load});
    if (found->hasPassedWrites && !facts_.assumeNotRewritten(fieldOf(place.access.alias))) {
      *found = {place, load};
      return;
    }
    replaceKeepingType(graph_, facts_, load, valueOf(*found));
    changed_ = true;
  }

  // A phi is made only once a load needs it.
  Node* valueOf(const Content& content) {
    if (content.value != nullptr) return content.value;
    Block* merge = content.merge;
    KnownValues& phis = phis_[merge->id];
    if (const auto made = std::ranges::find(phis, content.place, &Content::place); made != phis.end())
      return made->value;
    std::vector<Node*> inputs;
    inputs.reserve(merge->predecessors.size());
    for (const Block* from : merge->predecessors) {
      inputs.push_back(valueOf(*std::ranges::find(atEnd_[from->id], content.place, &Content::place)));
    }
    Node* phi = merge->insertBefore(merge->first, graph_.newNode(Op::Phi, inputs.front()->type, inputs));
    if (phi->type == Type::Ref) phi->refType = eitherOf(facts_, inputs);
    phis.push_back({content.place, phi});
    return phi;
  }

  void remember(const Content& content) {
    if (memory_.size() == kMaxKnownPlaces) memory_.erase(memory_.begin());
    memory_.push_back(content);
  }

  Graph& graph_;
  Facts& facts_;
  Loops loops_;
  std::vector<KnownValues> atEnd_;
  std::vector<KnownValues> phis_;
  KnownValues memory_;
  bool changed_ = false;
};

}  // namespace

bool eliminateLoads(Graph& graph, Facts& facts) { return LoadElimination(graph, facts).run(); }

}  // namespace jkiln::jit
