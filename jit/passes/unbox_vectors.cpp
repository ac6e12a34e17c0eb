#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "jit/ir/lanes.h"
#include "jit/passes/editing.h"
#include "jit/passes/passes.h"

namespace jkiln::jit {

namespace {

class Unboxing {
 public:
  Unboxing(Graph& graph, Facts& facts) : graph_(graph), facts_(facts) {}

  bool run() {
    forEachNode(graph_, [&](Node* node) {
      if (!node->is(Op::Box)) return;
      boxes_.push_back(node);
      contents_[node] = {node->input(0), node};
    });
    if (boxes_.empty()) return false;
    addPhis();
    forEachNode(graph_, [&](Node* node) {
      const Content* content = node->is(Op::Unbox) ? contentOf(node->input(0)) : nullptr;
      if (content != nullptr && content->vector->type == node->type) node->replaceWith(content->vector);
    });
    removeDeadCode(graph_, facts_);
    findNeeded();
    forEachNode(graph_, [&](Node* node) { describeInState(node); });
    removeDeadCode(graph_, facts_);
    for (Node* box : boxes_) {
      if (box->block != nullptr) allocate(box);
    }
    return true;
  }

 private:
  // Of a Box, or of a phi that may be one.
  struct Content {
    Node* vector;
    const Node* model;  // A Box of the same class.
  };

  Content* contentOf(Node* object) {
    const auto found = contents_.find(object->unrefined());
    return found != contents_.end() ? &found->second : nullptr;
  }

  // Beside each phi of objects, one of their vectors.
  void addPhis() {
    std::vector<Node*> phis;
    for (size_t known = 0; std::exchange(known, contents_.size()) != contents_.size();) {
      forEachNode(graph_, [&](Node* phi) {
        if (!phi->is(Op::Phi) || !phi->refType.isExact || !phi->refType.isNonNull ||
            contentOf(phi) != nullptr)
          return;
        const auto boxed =
            std::ranges::find_if(phi->inputs, [&](Node* input) { return contentOf(input) != nullptr; });
        if (boxed == phi->inputs.end()) return;
        const Content like = *contentOf(*boxed);
        contents_[phi] = {graph_.newNode(Op::Phi, like.vector->type), like.model};
        phis.push_back(phi);
      });
    }
    for (Node* phi : phis) {
      const Content& content = *contentOf(phi);
      for (size_t index = 0; index < phi->inputs.size(); ++index) {
        graph_.addInput(content.vector,
                        vectorAtEnd(phi->block->predecessors[index], phi->input(index), content));
      }
      phi->block->insertBefore(phi, content.vector);
      // Nothing uses it yet, but a state may come to.
      keepers_.push_back(phi->block->insertBefore(phi->block->last,
                                                  graph_.newNode(Op::Consume, Type::Void, {content.vector})));
    }
  }

  Node* vectorAtEnd(Block* block, Node* object, const Content& like) {
    const Content* content = contentOf(object);
    if (content != nullptr && content->vector->type == like.vector->type) return content->vector;
    Node* unbox = graph_.newNode(Op::Unbox, like.vector->type, {object});
    unbox->access = like.model->access;
    return block->insertBefore(block->last, unbox);
  }

  // Those that something other than a state takes as objects.
  void findNeeded() {
    const auto need = [&](this const auto& self, Node* value) -> void {
      Node* object = value->unrefined();
      if (contentOf(object) == nullptr || !needed_.insert(object).second || !object->is(Op::Phi)) return;
      for (Node* input : object->inputs) {
        self(input);
      }
    };
    forEachNode(graph_, [&](Node* node) {
      if (node->is(Op::Refine) || (node->is(Op::Phi) && contentOf(node) != nullptr)) return;
      for (Node* input : node->inputs) {
        need(input);
      }
    });
    for (Node* keeper : keepers_) {
      keeper->remove();
    }
  }

  // A mask's array holds a byte for each lane.
  Node* inMemoryForm(Node* vector, Node* position) {
    if (laneOf(vector->type) != JavaType::Boolean) return vector;
    return position->block->insertBefore(
        position, newLanes(graph_, LaneOp::Convert, withLanes(vector->type, JavaType::Byte), {&vector, 1}));
  }

  void describeInState(Node* user) {
    if (user->state == nullptr) return;
    std::vector<Node*> mentioned;
    const auto standInFor = [&](Node* value) {
      Node* object = value->unrefined();
      if (contentOf(object) == nullptr || needed_.contains(object)) return value;
      if (!isAmong(mentioned, object)) mentioned.push_back(object);
      Node*& standIn = standIns_[object];
      return standIn != nullptr ? standIn : standIn = graph_.newNode(Op::NewInstance, Type::Ref);
    };
    FrameState* state = mapState(graph_, user->state, standInFor);
    if (mentioned.empty()) return;
    std::vector<VirtualState> objects(state->objects.begin(), state->objects.end());
    for (Node* object : mentioned) {
      const auto [vector, model] = *contentOf(object);
      const JavaType lane = laneOf(vector->type);
      Node* array = graph_.newNode(Op::NewArray, Type::Ref);
      objects.push_back({standIns_[object], model->refType.klass, 0,
                         onlyField(model->access.offset, JavaType::Reference, array)});
      objects.push_back({array, facts_.primitiveArrayOf(lane),
                         static_cast<int32_t>(laneCountOf(vector->type)),
                         onlyField(kArrayDataOffset, lane, inMemoryForm(vector, user))});
    }
    state->objects = graph_.newArray<VirtualState>(objects.size());
    std::ranges::copy(objects, state->objects.begin());
    user->state = state;
  }

  std::span<VirtualState::Field> onlyField(uint32_t offset, JavaType type, Node* value) {
    const auto fields = graph_.newArray<VirtualState::Field>(1);
    fields[0] = {offset, type, value};
    return fields;
  }

  void allocate(Node* box) {
    Node* vector = box->input(0);
    const auto add = [&](Op op, Type type, std::initializer_list<Node*> inputs) {
      return box->block->insertBefore(box, graph_.newNode(op, type, inputs));
    };
    const auto addAllocation = [&](Op op, std::initializer_list<Node*> inputs) {
      Node* object = add(op, Type::Ref, inputs);
      object->refType = {.klass = object->input(0)->classId(), .isExact = true, .isNonNull = true};
      object->state = box->state;
      object->onThrow = box->onThrow;
      return object;
    };
    Node* array =
        addAllocation(Op::NewArray, {graph_.classConstant(facts_.primitiveArrayOf(laneOf(vector->type))),
                                     graph_.intConstant(static_cast<int32_t>(laneCountOf(vector->type)))});
    Node* object = addAllocation(Op::NewInstance, {graph_.classConstant(box->refType.klass)});
    add(Op::StoreLanes, Type::Void,
        {array, graph_.longConstant(kArrayDataOffset), inMemoryForm(vector, box)});
    add(Op::Store, Type::Void, {object, graph_.intConstant(0), array})->access = box->access;
    add(Op::Publish, Type::Void, {object});
    box->replaceWith(object);
  }

  Graph& graph_;
  Facts& facts_;
  std::vector<Node*> boxes_;
  std::vector<Node*> keepers_;
  std::unordered_map<const Node*, Content> contents_;
  std::unordered_set<const Node*> needed_;
  std::unordered_map<const Node*, Node*> standIns_;
};

}  // namespace

bool unboxVectors(Graph& graph, Facts& facts) { return Unboxing(graph, facts).run(); }

}  // namespace jkiln::jit
