#include <algorithm>
#include <optional>
#include <unordered_map>

#include "jit/ir/folding.h"
#include "jit/passes/editing.h"
#include "jit/passes/escape/candidates.h"
#include "jit/passes/escape/merge.h"
#include "jit/passes/escape/plan.h"
#include "jit/passes/escape/remarks.h"
#include "jit/passes/loops.h"
#include "jit/passes/motion.h"
#include "jit/passes/passes.h"

// Partial escape analysis, after Stadler, Würthinger and Mössenböck. Each new object starts out virtual, and
// is allocated only where a path lets it escape.
namespace jkiln::jit {
namespace {

// Each walk corrects all the wrong guesses that it meets, so few graphs need more than four.
constexpr int kMaxWalks = 16;

// Gives each path into a merge a block of its own, where objects can be allocated.
void splitCriticalEdges(Graph& graph) {
  for (Block* block : std::vector(graph.blocks)) {
    if (block->last->is(Op::Jump)) continue;
    for (size_t index = 0; index < block->successors.size(); ++index) {
      if (block->successor(index)->predecessors.size() > 1) graph.splitEdge(block, index);
    }
  }
  graph.sortBlocks();
}

class Walk {
 public:
  Walk(Graph& graph, Facts& facts, const Loops& loops, Lessons& lessons, Plan& plan)
      : graph_(graph),
        facts_(facts),
        loops_(loops),
        lessons_(lessons),
        plan_(plan),
        atEnd_(graph.blockCount()) {}

  void run(const std::vector<std::vector<Node*>>& liveAtStart) {
    for (Block* block : graph_.blocks) {
      enter(block, liveAtStart[block->id]);
      for (Node* node = block->firstAfterPhis(); node != nullptr; node = node->next) {
        if (!tryVirtually(node)) keep(node);
      }
      if (block->last->is(Op::Jump)) {
        Block* target = block->successor(0);
        const auto header = headers_.find(target);
        if (header != headers_.end()) header->second.closeLoop({target->indexOfPredecessor(block), &heap_});
      }
      atEnd_[block->id] = std::move(heap_);
    }
  }

 private:
  void enter(Block* block, const std::vector<Node*>& live) {
    if (block->predecessors.size() <= 1) {
      heap_ = block->predecessors.empty() ? TrackedHeap() : atEnd_[block->predecessors.front()->id];
      for (Node* phi : phisOf(block)) {
        plan_.remove(phi, plan_.resolve(phi->input(0)));
      }
      return;
    }
    std::vector<HeapMerge::Arrival> arrivals;
    for (size_t index = 0; index < block->predecessors.size(); ++index) {
      const Block* from = block->predecessors[index];
      if (!loops_.dominators().retreats(from, block)) arrivals.push_back({index, &atEnd_[from->id]});
    }
    HeapMerge merge(graph_, plan_, lessons_, block, live, std::move(arrivals));
    heap_ = merge.result();
    if (loops_.headedBy(block) != nullptr) headers_.emplace(block, std::move(merge));
  }

  // The node stays, so the objects that it takes escape.
  void keep(Node* node) {
    for (size_t index = 0; index < node->inputs.size(); ++index) {
      plan_.setInput(node, index, plan_.materialize(plan_.resolve(node->input(index)), heap_, node));
    }
    noteState(node);
    if (effectsOf(*node).happensOnce) heap_.firstCheckpoint = heap_.lastCheckpoint = nullptr;
  }

  void noteState(Node* node) {
    if (node->state == nullptr) return;
    FrameState* state = plan_.rewriteState(node, heap_);
    if (!canRestartFrom(*node)) return;
    heap_.lastCheckpoint = state;
    if (heap_.firstCheckpoint == nullptr) heap_.firstCheckpoint = state;
  }

  // True if the node can go.
  bool tryVirtually(Node* node) {
    if (isReplaceable(facts_, *node) && !lessons_.untracked.contains(node)) {
      noteState(node);
      heap_.objects.push_back({.name = node, .allocation = node});
      return drop(node, node);
    }
    if (node->inputs.empty() || node->input(0)->type != Type::Ref) return false;
    if (node->is(Op::Compare)) return tryCompare(node);
    TrackedObject* object = heap_.find(plan_.resolve(node->input(0)));
    if (object == nullptr) return false;
    if (node->is(Op::Refine)) return drop(node, object->name);
    if (object->real != nullptr) return false;

    switch (node->op) {
      case Op::ClassOf: return drop(node, object->allocation->input(0));
      case Op::ArrayLength:
        return object->allocation->is(Op::NewArray) && drop(node, object->allocation->input(1));
      case Op::Load:
      case Op::Store: return tryAccess(node, *object);
      case Op::MonitorEnter: ++object->lockCount; return drop(node);
      case Op::MonitorExit: --object->lockCount; return drop(node);
      case Op::Publish:
      case Op::KeepAlive: return drop(node);
      default: return false;
    }
  }

  bool drop(Node* node, Node* value = nullptr) {
    plan_.remove(node, value);
    return true;
  }

  bool tryCompare(Node* compare) {
    const Node* left = plan_.resolve(compare->input(0));
    const Node* right = plan_.resolve(compare->input(1));
    if (heap_.findVirtual(left) == nullptr && heap_.findVirtual(right) == nullptr) return false;
    return drop(compare, graph_.boolConstant((left == right) == (compare->condition == Condition::Equal)));
  }

  bool tryAccess(Node* node, TrackedObject& object) {
    const std::optional<ObjectSlot> slot = slotOf(*node, *object.allocation);
    if (!slot) return false;
    if (node->is(Op::Store)) {
      object.set(*slot, plan_.resolve(node->input(2)));
      return drop(node);
    }
    Node* value = object.valueAt(graph_, *slot);
    const bool losesType = node->type == Type::Ref && !value->isNull() && heap_.find(value) == nullptr &&
                           !implies(facts_, value->refType, node->refType);
    if (losesType) {
      value = graph_.newNode(Op::Refine, Type::Ref, {value});
      value->refType = node->refType;
      plan_.insertBefore(node, value);
    }
    return drop(node, value);
  }

  // Nothing unless the access is to one whole field or element that the object has.
  std::optional<ObjectSlot> slotOf(const Node& node, const Node& allocation) const {
    Access access = node.access;
    access.order = Order::Plain;
    const ClassId klass = allocation.input(0)->classId();
    const Node* index = plan_.resolve(node.input(1));
    if (!index->is(Op::Constant)) return std::nullopt;
    if (isField(access.alias)) {
      const FieldFacts& field = facts_.about(fieldOf(access.alias));
      const bool isWhole = index->immediate == 0 && access.storage == field.type;
      if (isWhole && !field.isStatic && facts_.isSubtype(klass, field.holder)) return ObjectSlot{access};
    } else if (allocation.is(Op::NewArray)) {
      const JavaType element = facts_.about(klass).elementType;
      const bool isWhole = access.alias == aliasOfElements(element) &&
                           access.alias == aliasOfElements(access.storage) &&
                           access.shift == log2Bytes(element) && access.offset == kArrayDataOffset;
      if (isWhole && index->immediate >= 0 && index->immediate < allocation.input(1)->immediate) {
        return ObjectSlot{access, index->asInt()};
      }
    }
    return std::nullopt;
  }

  Graph& graph_;
  Facts& facts_;
  const Loops& loops_;
  Lessons& lessons_;
  Plan& plan_;
  std::vector<TrackedHeap> atEnd_;
  std::unordered_map<const Block*, HeapMerge> headers_;
  TrackedHeap heap_;
};

bool hasReplaceable(const Graph& graph, Facts& facts, const Lessons& lessons) {
  for (const Block* block : graph.blocks) {
    for (const Node* node : *block) {
      if (isReplaceable(facts, *node) && !lessons.untracked.contains(node)) return true;
    }
  }
  return false;
}

}  // namespace

bool replaceScalars(Graph& graph, Facts& facts) {
  Lessons lessons;
  if (!hasReplaceable(graph, facts, lessons)) return false;
  addPreheaders(graph);
  splitCriticalEdges(graph);
  const Loops loops(graph);
  if (!loops.isReducible()) return false;
  const std::vector<std::vector<Node*>> liveAtStart = findLiveCandidates(graph, facts);
  for (int walks = 0; walks < kMaxWalks && hasReplaceable(graph, facts, lessons); ++walks) {
    const uint32_t lessonsBefore = lessons.count;
    Plan plan(graph, lessons);
    Walk(graph, facts, loops, lessons, plan).run(liveAtStart);
    plan.reviewMaterializations();
    if (lessons.count != lessonsBefore) continue;
    for (const Node* node : plan.removals()) {
      if (node->isAllocation()) remarkOnRemoval(graph, facts, *node);
    }
    return plan.apply();
  }
  return false;
}

}  // namespace jkiln::jit
