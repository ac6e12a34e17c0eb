#include "runtime/loading/class_space.h"

#include <algorithm>

#include "runtime/loading/loader.h"
#include "runtime/loading/loading.h"

namespace jkiln {
namespace {

constexpr size_t kFirstRootChunkSlots = 4;
constexpr size_t kLargestRootChunkSlots = 1024;

std::mutex spacesMutex;
ClassSpace* firstSpace = nullptr;

}  // namespace

ClassSpace* ClassSpace::create(Loader* loader, bool isCollectable) {
  auto* space = new ClassSpace(loader, isCollectable);
  const std::scoped_lock lock(spacesMutex);
  space->next_ = std::exchange(firstSpace, space);
  return space;
}

ClassSpace* ClassSpace::first() { return firstSpace; }

ClassSpace* ClassSpace::removeDead() {
  ClassSpace* dead = nullptr;
  for (ClassSpace** link = &firstSpace; *link != nullptr;) {
    ClassSpace* space = *link;
    if (space->isLive) {
      link = &space->next_;
    } else {
      *link = space->next_;
      space->next_ = std::exchange(dead, space);
    }
  }
  return dead;
}

Class* ClassSpace::newClass(uint32_t vtableLength) {
  const size_t bytes = sizeof(Class) + (vtableLength * sizeof(LowPointer<Method>));
  auto* klass = new (arena_.allocate(bytes, alignof(Class))) Class;
  klass->self = klass;
  klass->vtableLength = vtableLength;
  klass->loader = loader_;
  klass->space = this;
  klass->isCollectable = isCollectable_;

  const std::scoped_lock lock(mutex_);
  klass->nextInSpace = firstClass();
  firstClass_.store(klass, std::memory_order_release);
  return klass;
}

Object** ClassSpace::newRoot(Ref value) {
  const std::scoped_lock lock(mutex_);
  if (roots_ == nullptr || roots_->used == roots_->slots.size()) {
    const size_t size =
        roots_ == nullptr ? kFirstRootChunkSlots : std::min(2 * roots_->slots.size(), kLargestRootChunkSlots);
    roots_ = arena_.create<RootChunk>(roots_, arena_.allocateArray<Object*>(size), size_t{0});
  }
  Object** slot = &roots_->slots[roots_->used++];
  *slot = value.get();
  return slot;
}

void ClassSpace::visitRoots(RootVisitor& visitor) {
  if (&loader_->space() == this) loader_->visitRoots(visitor);
  for (Class* klass = firstClass(); klass != nullptr; klass = klass->nextInSpace) {
    visitor.visit(klass->mirror);
  }
  for (const RootChunk* chunk = roots_; chunk != nullptr; chunk = chunk->previous) {
    for (Object*& root : chunk->slots.first(chunk->used)) {
      visitor.visit(root);
    }
  }
}

Arena& arenaOf(const Class* klass) { return klass->space->arena(); }

void visitClassRoots(RootVisitor& visitor) {
  for (ClassSpace* space = firstSpace; space != nullptr; space = space->next()) {
    space->visitRoots(visitor);
  }
}

}  // namespace jkiln
