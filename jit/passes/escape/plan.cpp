#include "jit/passes/escape/plan.h"

#include <algorithm>

#include "jit/passes/editing.h"

namespace jkiln::jit {
namespace {

constexpr double kMostEscapesForEachAllocation = 0.7;
constexpr uint32_t kMostPlacesOfEscape = 3;

bool isZero(const Node* value) { return value->isConstant(0); }

// The value as a state holds it. The name of a virtual object is added to `mentioned`.
Node* mention(Node* value, TrackedHeap& heap, std::vector<Node*>& mentioned) {
  const TrackedObject* object = value->type == Type::Ref ? heap.find(value) : nullptr;
  if (object == nullptr) return value;
  if (object->real != nullptr) return object->real;
  if (!isAmong(mentioned, value)) mentioned.push_back(value);
  return value;
}

// An object is never allocated while it is locked, so frames that are shared agree on this.
void markElidedLocks(const FrameState* state) {
  for (const FrameState* frame = state; frame != nullptr; frame = frame->caller) {
    for (Lock& lock : frame->locks) {
      lock.isElided |= std::ranges::any_of(state->objects, [&](const VirtualState& object) {
        return object.object.get() == lock.object.get();
      });
    }
  }
}

}  // namespace

bool TrackedObject::isShapedLike(const TrackedObject& other) const {
  return std::ranges::equal(allocation->inputs, other.allocation->inputs, {}, &Use::get, &Use::get);
}

Node* TrackedObject::valueAt(Graph& graph, const ObjectSlot& slot) const {
  const auto field = std::ranges::find(fields, slot, &Field::slot);
  return field != fields.end() ? field->value : graph.constant(typeOf(slot.access.storage), 0);
}

void TrackedObject::set(const ObjectSlot& slot, Node* value) {
  const auto field = std::ranges::find(fields, slot, &Field::slot);
  if (field != fields.end()) {
    field->value = value;
  } else {
    fields.push_back({slot, value});
  }
}

TrackedObject* TrackedHeap::find(const Node* name) {
  const auto found = std::ranges::find(objects, name, &TrackedObject::name);
  return found != objects.end() ? &*found : nullptr;
}

TrackedObject* TrackedHeap::findVirtual(const Node* name) {
  TrackedObject* object = find(name);
  return object != nullptr && object->real == nullptr ? object : nullptr;
}

void Plan::remove(Node* node, Node* value) {
  removals_.insert(node);
  values_[node->id] = value;
}

void Plan::keep(Node* node) {
  removals_.erase(node);
  values_[node->id] = nullptr;
}

void Plan::setInput(Node* node, size_t index, Node* value) {
  if (node->input(index) != value) inputs_.emplace_back(&node->inputs[index], value);
}

FrameState* Plan::rewriteState(Node* node, TrackedHeap& heap) {
  std::vector<Node*> mentioned;
  FrameState* state =
      mapState(graph_, node->state, [&](Node* value) { return mention(resolve(value), heap, mentioned); });
  if (!mentioned.empty()) {
    std::vector<VirtualState> objects(state->objects.begin(), state->objects.end());
    // Describing one may mention more.
    for (size_t done = 0; done != mentioned.size(); ++done) {
      objects.push_back(describe(*heap.find(mentioned[done]), heap, mentioned));
    }
    if (state == node->state) state = graph_.copyState(*state);
    state->objects = graph_.newArray<VirtualState>(objects.size());
    std::ranges::copy(objects, state->objects.begin());
  }
  if (state != node->state) states_.emplace_back(node, state);
  return state;
}

VirtualState Plan::describe(const TrackedObject& object, TrackedHeap& heap, std::vector<Node*>& mentioned) {
  const Node& allocation = *object.allocation;
  const auto fields = graph_.newArray<VirtualState::Field>(object.fields.size());
  size_t count = 0;
  for (const auto& [slot, value] : object.fields) {
    if (!isZero(value))
      fields[count++] = {slot.offset(), slot.access.storage, mention(value, heap, mentioned)};
  }
  return {.object = object.name,
          .klass = allocation.input(0)->classId(),
          .length = allocation.is(Op::NewArray) ? allocation.input(1)->asInt() : 0,
          .fields = fields.first(count)};
}

Node* Plan::materialize(Node* value, TrackedHeap& heap, Node* position) {
  TrackedObject* root = value->type == Type::Ref ? heap.find(value) : nullptr;
  if (root == nullptr) return value;
  if (root->real != nullptr) return root->real;

  // All are allocated before any is filled, since they may hold each other.
  std::vector<TrackedObject*> group;
  allocate(*root, heap, position, group);
  for (TrackedObject* object : group) {
    for (const auto& [slot, content] : std::exchange(object->fields, {})) {
      if (isZero(content)) continue;
      Node* index = graph_.intConstant(slot.index);
      Node* store =
          graph_.newNode(Op::Store, Type::Void, {object->real, index, materialize(content, heap, position)});
      store->access = slot.access;
      insertBefore(position, store);
    }
    insertBefore(position, graph_.newNode(Op::Publish, Type::Void, {object->real}));
  }
  return root->real;
}

void Plan::allocate(TrackedObject& object, TrackedHeap& heap, Node* position,
                    std::vector<TrackedObject*>& group) {
  if (object.lockCount != 0 || heap.lastCheckpoint == nullptr) lessons_.leaveAlone(object.name);
  Materializations& tally = materializations_[object.name];
  tally.frequency += position->block->frequency;
  ++tally.places;

  object.real = graph_.copyNode(*object.allocation);
  object.real->forgetFilledCount();
  object.real->state = heap.lastCheckpoint;
  object.real->onThrow = OnThrow::Deoptimize;
  insertBefore(position, object.real);
  group.push_back(&object);
  for (const TrackedObject::Field& field : object.fields) {
    if (TrackedObject* held = heap.findVirtual(field.value)) allocate(*held, heap, position, group);
  }
}

void Plan::reviewMaterializations() {
  for (const auto& [name, tally] : materializations_) {
    if (tally.places > kMostPlacesOfEscape ||
        tally.frequency >= kMostEscapesForEachAllocation * name->block->frequency) {
      lessons_.leaveAlone(name);
    }
  }
}

bool Plan::apply() {
  for (const auto& [position, node] : insertions_) {
    position->block->insertBefore(position, node);
  }
  for (const auto& [block, phi] : phis_) {
    block->insertBefore(block->first, phi);
  }
  for (const auto& [use, value] : inputs_) {
    *use = value;
  }
  for (const auto& [node, state] : states_) {
    node->state = state;
    markElidedLocks(state);
  }
  for (Node* node : removals_) {
    node->remove();
  }
  return !removals_.empty();
}

}  // namespace jkiln::jit
