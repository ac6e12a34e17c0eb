#include "runtime/loading/class_space.h"

#include "runtime/loading/loader.h"
#include "runtime/loading/loading.h"

namespace jkiln {
namespace {

std::mutex spacesMutex;
ClassSpace* firstSpace = nullptr;

// Passes on the young roots, and notes whether any stays young.
class YoungRootFilter final : public RootVisitor {
 public:
  YoungRootFilter(RootVisitor& target, uintptr_t youngStart) : target_(target), youngStart_(youngStart) {}

  void visit(Object*& root) override {
    if (!isYoung(root)) return;
    target_.visit(root);
    anyStaysYoung_ |= isYoung(root);
  }

  bool anyStaysYoung() const { return anyStaysYoung_; }

 private:
  bool isYoung(const Object* object) const { return reinterpret_cast<uintptr_t>(object) >= youngStart_; }

  RootVisitor& target_;
  uintptr_t youngStart_;
  bool anyStaysYoung_ = false;
};

}  // namespace

ClassSpace::ClassSpace(Loader* loader, bool isCollectable, bool isLoadersOwn)
    : loader_(loader), isCollectable_(isCollectable), isLoadersOwn_(isLoadersOwn) {
  const std::scoped_lock lock(spacesMutex);
  next_ = std::exchange(firstSpace, this);
}

ClassSpace* ClassSpace::createForLoader(Loader* loader, bool isCollectable) {
  return new ClassSpace(loader, isCollectable, true);
}

ClassSpace* ClassSpace::createForHiddenClass(Loader* loader) { return new ClassSpace(loader, true, false); }

ClassSpace* ClassSpace::first() { return firstSpace; }

void ClassSpace::unlistDead() {
  for (ClassSpace** link = &firstSpace; *link != nullptr;) {
    if ((*link)->isLive) {
      link = &(*link)->next_;
    } else {
      *link = (*link)->next_;
    }
  }
}

Class* ClassSpace::newClass(uint32_t vtableLength) {
  Class* klass = draftClass(arena_, vtableLength);
  enlist(klass);
  return klass;
}

Class* ClassSpace::draftClass(Arena& arena, uint32_t vtableLength) {
  const size_t bytes = sizeof(Class) + (vtableLength * sizeof(LowPointer<Method>));
  auto* klass = new (arena.allocate(bytes, alignof(Class))) Class;
  klass->self = klass;
  klass->vtableLength = vtableLength;
  klass->loader = loader_;
  klass->space = this;
  klass->isCollectable = isCollectable_;
  return klass;
}

void ClassSpace::enlist(Class* klass) {
  const std::scoped_lock lock(mutex_);
  klass->nextInSpace = firstClass();
  firstClass_.store(klass, std::memory_order_release);
}

Object** ClassSpace::newRoot(Ref value) {
  const std::scoped_lock lock(mutex_);
  Object*& slot = roots_.add(arena_);
  slot = value.get();
  noteChangedRoot();
  return &slot;
}

TypeProfile* ClassSpace::newTypeProfile() {
  const std::scoped_lock lock(mutex_);
  return &typeProfiles_.add(arena_);
}

void ClassSpace::visitRoots(RootVisitor& visitor) {
  if (isLoadersOwn_) loader_->visitRoots(visitor);
  for (Class* klass = firstClass(); klass != nullptr; klass = klass->nextInSpace) {
    visitor.visit(klass->mirror);
  }
  roots_.forEach([&](Object*& root) { visitor.visit(root); });
}

void ClassSpace::visitRootsIfYoung(RootVisitor& visitor, uintptr_t youngStart) {
  if (!mayHaveYoungRoots_) return;
  YoungRootFilter filter(visitor, youngStart);
  visitRoots(filter);
  mayHaveYoungRoots_ = filter.anyStaysYoung();
}

Arena& arenaOf(const Class* klass) { return klass->space->arena(); }

void visitYoungClassRoots(RootVisitor& visitor, uintptr_t youngStart) {
  for (ClassSpace* space = firstSpace; space != nullptr; space = space->next()) {
    space->visitRootsIfYoung(visitor, youngStart);
  }
}

void visitClassRoots(RootVisitor& visitor) {
  for (ClassSpace* space = firstSpace; space != nullptr; space = space->next()) {
    space->visitRoots(visitor);
  }
}

}  // namespace jkiln
