#include "jit/passes/escape/merge.h"

#include <algorithm>

#include "jit/passes/editing.h"

namespace jkiln::jit {
namespace {

bool areAllSame(const std::vector<Node*>& values) {
  return std::ranges::all_of(values, [&](const Node* value) { return value == values.front(); });
}

void addSlotsOf(const TrackedObject& object, std::vector<ObjectSlot>& slots) {
  for (const TrackedObject::Field& field : object.fields) {
    if (!isAmong(slots, field.slot)) slots.push_back(field.slot);
  }
}

}  // namespace

HeapMerge::HeapMerge(Graph& graph, Plan& plan, Lessons& lessons, Block* block, std::span<Node* const> live,
                     std::vector<Arrival> arrivals)
    : graph_(graph), plan_(plan), lessons_(lessons), block_(block), arrivals_(std::move(arrivals)) {
  // An object that becomes real in a predecessor overturns what the attempt had made of it so far.
  size_t materializations = 0;
  do {
    materializations = plan_.materializationCount();
    attempt(live);
  } while (materializations != plan_.materializationCount());
  finish();
}

Node* HeapMerge::materialize(Node* value, Arrival arrival) {
  return plan_.materialize(value, *arrival.heap, block_->predecessors[arrival.predecessor]->last);
}

void HeapMerge::attempt(std::span<Node* const> live) {
  result_ = {};
  newPhis_.clear();
  fieldPhis_.clear();
  realPhis_.clear();
  objectPhis_.clear();

  for (Node* reference : live) {
    carry(plan_.resolve(reference));
  }
  std::vector<Node*> phis = phisOf(block_);
  std::erase_if(phis, [&](Node* phi) {
    Node* name = commonObject(phi);
    if (name == nullptr) return false;
    carry(name);
    plan_.remove(phi, name);
    return true;
  });
  for (Node* phi : phis) {
    if (tryMergeObjects(phi)) continue;
    plan_.keep(phi);
    realPhis_.push_back(phi);
    for (const Arrival arrival : arrivals_) {
      materialize(inputOf(phi, arrival), arrival);
    }
  }
}

void HeapMerge::finish() {
  for (Node* phi : newPhis_) {
    plan_.addPhi(block_, phi);
  }
  for (const Arrival arrival : arrivals_) {
    for (Node* phi : realPhis_) {
      plan_.setInput(phi, arrival.predecessor, materialize(inputOf(phi, arrival), arrival));
    }
    // A field may have brought in, under its own name, an object that a phi had taken over.
    for (const Node* phi : objectPhis_) {
      if (result_.find(inputOf(phi, arrival)) != nullptr) lessons_.leaveAlone(phi);
    }
  }
  if (!isLoop()) mergeCheckpoints();
}

void HeapMerge::mergeCheckpoints() {
  const auto shared = [&](FrameState* TrackedHeap::* member) {
    FrameState* state = arrivals_.front().heap->*member;
    const auto hasIt = [&](Arrival arrival) { return arrival.heap->*member == state; };
    return std::ranges::all_of(arrivals_, hasIt) ? state : nullptr;
  };
  result_.firstCheckpoint = shared(&TrackedHeap::firstCheckpoint);
  result_.lastCheckpoint = shared(&TrackedHeap::lastCheckpoint);
  if (result_.lastCheckpoint == nullptr) result_.lastCheckpoint = result_.firstCheckpoint;
}

Node* HeapMerge::commonObject(const Node* phi) const {
  Node* name = inputOf(phi, arrivals_.front());
  if (isLoop() || arrivals_.front().heap->find(name) == nullptr) return nullptr;
  return std::ranges::all_of(arrivals_, [&](Arrival arrival) { return inputOf(phi, arrival) == name; })
             ? name
             : nullptr;
}

// For a value that every arrival has. If it names an object, that lives on under the same name.
void HeapMerge::carry(Node* name) {
  const TrackedObject* first = arrivals_.front().heap->find(name);
  if (first == nullptr || result_.find(name) != nullptr) return;
  const bool staysVirtual = std::ranges::all_of(arrivals_, [&](Arrival arrival) {
    const TrackedObject* object = arrival.heap->findVirtual(name);
    return object != nullptr && object->lockCount == first->lockCount;
  });
  const std::vector<Node*> sources(arrivals_.size(), name);
  if (staysVirtual && !lessons_.escapingInLoop.contains({block_, name})) return mergeFields(name, sources);

  std::vector<Node*> reals(arrivals_.size());
  std::ranges::transform(arrivals_, reals.begin(),
                         [&](Arrival arrival) { return materialize(name, arrival); });
  Node* real = reals.front();
  if (!areAllSame(reals)) {
    real = newPhi(reals);
    real->refType = first->allocation->refType;
  }
  result_.objects.push_back({.name = name, .allocation = first->allocation, .real = real});
}

// Objects of one shape become one virtual object, if the phi is from now on the only way to each.
bool HeapMerge::tryMergeObjects(Node* phi) {
  if (phi->type != Type::Ref || lessons_.untracked.contains(phi)) return false;
  const TrackedObject* first = arrivals_.front().heap->findVirtual(inputOf(phi, arrivals_.front()));
  std::vector<Node*> sources;
  for (const Arrival arrival : arrivals_) {
    Node* name = sources.emplace_back(inputOf(phi, arrival));
    const TrackedObject* object = arrival.heap->findVirtual(name);
    if (object == nullptr || object->lockCount != 0 || !object->isShapedLike(*first)) return false;
    const auto takesIt = [&](const Node* other) { return inputOf(other, arrival) == name; };
    if (result_.find(name) != nullptr || std::ranges::any_of(objectPhis_, takesIt)) return false;
  }
  objectPhis_.push_back(phi);
  plan_.remove(phi, phi);
  mergeFields(phi, sources);
  return true;
}

// `sources` names a virtual object of each arrival.
void HeapMerge::mergeFields(Node* name, const std::vector<Node*>& sources) {
  const TrackedObject& first = *arrivals_.front().heap->find(sources.front());
  result_.objects.push_back({.name = name, .allocation = first.allocation, .lockCount = first.lockCount});

  const std::vector<ObjectSlot>& changing = lessons_.changingInLoop[{block_, name}];
  std::vector<ObjectSlot> slots = changing;
  for (size_t index = 0; index < sources.size(); ++index) {
    addSlotsOf(*arrivals_[index].heap->find(sources[index]), slots);
  }
  for (const ObjectSlot& slot : slots) {
    std::vector<Node*> values(sources.size());
    for (size_t index = 0; index < sources.size(); ++index) {
      values[index] = arrivals_[index].heap->find(sources[index])->valueAt(graph_, slot);
    }
    Node* value = values.front();
    if (areAllSame(values) && !isAmong(changing, slot)) {
      carry(value);
    } else {
      value = newPhi(values);
      fieldPhis_.push_back({name, slot, value});
    }
    result_.find(name)->fields.push_back({slot, value});
  }
}

Node* HeapMerge::newPhi(const std::vector<Node*>& values) {
  std::vector<Node*> inputs(block_->predecessors.size());
  for (size_t index = 0; index < values.size(); ++index) {
    inputs[arrivals_[index].predecessor] = materialize(values[index], arrivals_[index]);
  }
  return newPhis_.emplace_back(graph_.newNode(Op::Phi, values.front()->type, inputs));
}

Node* HeapMerge::sourceOf(Node* name, Arrival latch) const {
  return isAmong(objectPhis_, name) ? inputOf(name, latch) : name;
}

void HeapMerge::closeLoop(Arrival latch) {
  for (Node* phi : realPhis_) {
    plan_.setInput(phi, latch.predecessor, materialize(inputOf(phi, latch), latch));
  }
  for (const auto& [name, slot, phi] : fieldPhis_) {
    if (const TrackedObject* source = latch.heap->findVirtual(sourceOf(name, latch))) {
      phi->inputs[latch.predecessor] = materialize(source->valueAt(graph_, slot), latch);
    }
  }
  std::vector<Node*> taken;
  for (const TrackedObject& object : result_.objects) {
    if (!isAmong(objectPhis_, object.name)) taken.push_back(object.name);
  }
  for (const TrackedObject& object : result_.objects) {
    if (object.real == nullptr) checkGuesses(object, latch, taken);
  }
}

// `taken` names the objects of the latch that already have a place at the header.
void HeapMerge::checkGuesses(const TrackedObject& guessed, Arrival latch, std::vector<Node*>& taken) {
  Node* name = guessed.name;
  const TrackedObject* source = latch.heap->findVirtual(sourceOf(name, latch));
  const bool fits =
      source != nullptr && source->isShapedLike(guessed) && source->lockCount == guessed.lockCount;
  if (isAmong(objectPhis_, name)) {
    if (!fits || isAmong(taken, source->name)) return lessons_.leaveAlone(name);
    taken.push_back(source->name);
  } else if (!fits) {
    lessons_.escapingInLoop.insert({block_, name});
    ++lessons_.count;
    return;
  }

  std::vector<ObjectSlot> slots;
  addSlotsOf(guessed, slots);
  addSlotsOf(*source, slots);
  for (const ObjectSlot& slot : slots) {
    const auto isItsPhi = [&](const FieldPhi& field) { return field.name == name && field.slot == slot; };
    if (std::ranges::any_of(fieldPhis_, isItsPhi)) continue;
    if (source->valueAt(graph_, slot) == guessed.valueAt(graph_, slot)) continue;
    std::vector<ObjectSlot>& changing = lessons_.changingInLoop[{block_, name}];
    if (!isAmong(changing, slot)) changing.push_back(slot);
    ++lessons_.count;
  }
}

}  // namespace jkiln::jit
