#include "runtime/jvmti/heap_graph.h"

#include <bitset>
#include <unordered_map>

#include "runtime/core/loading/mirrors.h"
#include "runtime/heap/global_slots.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/object_walk.h"
#include "runtime/jvmti/ids.h"
#include "runtime/jvmti/thread_frames.h"
#include "runtime/library/class_object.h"
#include "runtime/library/thread_object.h"
#include "runtime/model/loader.h"

namespace jkiln::jvmti {
namespace {

// A bit for each place where an object may start, in pages that are made as they are needed.
class ObjectSet {
 public:
  // False if it was there.
  bool add(const Object* object) {
    const uintptr_t place = addressOf(object) >> alignmentShift;
    std::bitset<kPageBits>& page = pages_[place / kPageBits];
    if (page[place % kPageBits]) return false;
    page.set(place % kPageBits);
    return true;
  }

 private:
  static constexpr size_t kPageBits = size_t{1} << 16;
  std::unordered_map<uintptr_t, std::bitset<kPageBits>> pages_;
};

class OtherRoots final : public RootVisitor {
 public:
  explicit OtherRoots(std::vector<Reference>& roots) : roots_(roots) {
    for (const Reference& root : roots) {
      listed_.add(root.to);
    }
  }

  void visit(Object*& root) override {
    if (root == nullptr || !listed_.add(root)) return;
    roots_.push_back({root->klass()->shape == Shape::Mirror ? JVMTI_HEAP_REFERENCE_SYSTEM_CLASS
                                                            : JVMTI_HEAP_REFERENCE_OTHER,
                      nullptr, root});
  }

 private:
  std::vector<Reference>& roots_;
  ObjectSet listed_;
};

}  // namespace

// The fields of all interfaces come first, and then those of the classes from Object down.
const std::vector<std::pair<const Field*, jint>>& HeapGraph::indexedFieldsOf(const Class* klass) {
  const auto [entry, isNew] = fields_.try_emplace(klass);
  if (!isNew) return entry->second;
  jint index = 0;
  for (const Class* interface : klass->allInterfaces) {
    index += static_cast<jint>(interface->fields.size());
  }
  std::vector<const Class*> chain;
  for (const Class* each = klass; each != nullptr; each = superclassOf(each)) {
    chain.insert(chain.begin(), each);
  }
  for (const Class* each : chain) {
    for (const Field& field : each->fields) {
      entry->second.emplace_back(&field, index++);
    }
  }
  return entry->second;
}

void HeapGraph::forEachField(Object* object, const std::function<void(const Field&, jint)>& visit) {
  const bool isMirror = object->klass()->shape == Shape::Mirror;
  const Class* klass = isMirror ? mirroredBy(object) : object->klass();
  for (const auto& [field, index] : indexedFieldsOf(klass)) {
    if (isMirror ? field->isStatic() && field->holder == klass : !field->isStatic()) visit(*field, index);
  }
}

std::vector<Reference> HeapGraph::referencesFrom(Object* object) {
  std::vector<Reference> all;
  const auto add = [&](jvmtiHeapReferenceKind kind, Ref target, jint index = 0) {
    if (target) all.push_back({kind, object, target.get(), {.field = {index}}});
  };
  const bool isMirror = object->klass()->shape == Shape::Mirror;
  if (!isMirror) {
    add(JVMTI_HEAP_REFERENCE_CLASS, object->klass()->mirror);
  } else if (const Class* klass = mirroredBy(object); klass->file != nullptr) {
    if (superclassOf(klass) != nullptr && klass->super->super != nullptr)
      add(JVMTI_HEAP_REFERENCE_SUPERCLASS, klass->super->mirror);
    add(JVMTI_HEAP_REFERENCE_CLASS_LOADER, klass->loader->object().get());
    add(JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, protectionDomainOf(klass));
    for (const Class* interface : klass->interfaces) {
      add(JVMTI_HEAP_REFERENCE_INTERFACE, interface->mirror);
    }
  }
  for (jint index = 0; object->klass()->shape == Shape::ReferenceArray && index < object->length(); ++index) {
    add(JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, object->element(index), index);
  }
  forEachField(object, [&](const Field& field, jint index) {
    if (field.type == classfile::Type::Reference)
      add(isMirror ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD,
          object->loadRef(field.offset), index);
  });
  return all;
}

void HeapGraph::addRootsOf(Thread& thread, std::vector<Reference>& roots) {
  if (thread.object == nullptr) return;
  roots.push_back({JVMTI_HEAP_REFERENCE_THREAD, nullptr, thread.object});
  jvmtiHeapReferenceInfoStackLocal place{.thread_tag = tags_.get(thread.currentObject),
                                         .thread_id = ThreadObject(thread.currentObject).id()};
  for (StackWalk walk(thread); !walk.done(); walk.next(), ++place.depth) {
    place.method = idOf(walk.body());
    place.location = locationOf(walk.body(), walk.bci());
    place.slot = 0;
    for (const StackWalk::TypedSlot& local : walk.locals()) {
      if (local.isReference && local.value.object != nullptr)
        roots.push_back(
            {JVMTI_HEAP_REFERENCE_STACK_LOCAL, nullptr, local.value.object, {.stack_local = place}});
      ++place.slot;
    }
  }
}

// Whatever else the collector would find comes last, once each.
std::vector<Reference> HeapGraph::roots() {
  std::vector<Reference> all;
  for (Thread* thread : world_.threads()) {
    addRootsOf(*thread, all);
  }
  SlotPool& globals = the<GlobalSlots>().poolOf(Strength::Strong);
  for (size_t part = 0; part < globals.partCount(); ++part) {
    globals.forEachTaken(part, [&](uint32_t index) {
      if (Object* object = *globals.at<Object*>(index))
        all.push_back({JVMTI_HEAP_REFERENCE_JNI_GLOBAL, nullptr, object});
    });
  }
  OtherRoots others(all);
  Workers alone;
  RootParts(the<Heap>().collector().roots(), {RootKind::Strong, RootKind::OfClasses},
            {.threads = world_.threads()})
      .visitAll(alone, others);
  return all;
}

void HeapGraph::follow(Object* start, const std::function<Turn(const Reference&)>& visit,
                       const std::function<bool(Object*)>& enter) {
  ObjectSet followed;
  std::vector<Object*> pending;
  const auto follow = [&](Object* object) {
    if (followed.add(object)) pending.push_back(object);
  };
  const auto visitAll = [&](const std::vector<Reference>& references) {
    return std::ranges::all_of(references, [&](const Reference& reference) {
      const Turn turn = visit(reference);
      if (turn == Turn::Follow) follow(reference.to);
      return turn != Turn::Abort;
    });
  };
  if (start != nullptr) follow(start);
  for (bool goesOn = start != nullptr || visitAll(roots()); goesOn && !pending.empty();) {
    Object* object = pending.back();
    pending.pop_back();
    goesOn = visitAll(referencesFrom(object)) && enter(object);
  }
}

}  // namespace jkiln::jvmti
