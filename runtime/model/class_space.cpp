#include "runtime/model/class_space.h"

#include "runtime/model/loaded_classes.h"
#include "runtime/model/loader.h"

namespace jkiln {

ClassSpace::ClassSpace(Loader* loader, bool isCollectable, bool isLoadersOwn)
    : loader_(loader), isCollectable_(isCollectable), isLoadersOwn_(isLoadersOwn) {
  the<LoadedClasses>().addSpace(this);
}

ClassSpace* ClassSpace::createForLoader(Loader* loader, bool isCollectable) {
  return new ClassSpace(loader, isCollectable, true);
}

ClassSpace* ClassSpace::createWithKeeper(Loader* loader) { return new ClassSpace(loader, true, false); }

Class* ClassSpace::newClass(uint32_t vtableLength) {
  Class* klass = draftClass(arena_, vtableLength);
  enlist(klass);
  return klass;
}

Class* ClassSpace::draftClass(MetadataArena& arena, uint32_t vtableLength) {
  const size_t bytes = sizeof(Class) + (vtableLength * sizeof(LowPointer<Method>));
  auto* klass = new (
      (shelves != nullptr && shelves->classes ? *shelves->classes : arena).allocate(bytes, alignof(Class)))
      Class;
  klass->self = klass;
  klass->serial = the<LoadedClasses>().newSerial();
  klass->vtableLength = vtableLength;
  klass->loader = loader_;
  klass->space = this;
  klass->isCollectable = isCollectable_;
  return klass;
}

void ClassSpace::enlist(Class* klass) {
  const MutexLock lock(mutex_);
  klass->nextInSpace = firstClass();
  firstClass_.store(klass, std::memory_order_release);
}

Object** ClassSpace::newRoot(Ref value) {
  const MutexLock lock(mutex_);
  Object*& slot = roots_.add(arena_);
  slot = value.get();
  noteChangedRoot();
  return &slot;
}

TypeProfile* ClassSpace::newTypeProfile() {
  const MutexLock lock(mutex_);
  return &typeProfiles_.add(arena_);
}

void ClassSpace::visitAllRoots(RootVisitor& visitor) {
  if (isLoadersOwn_) loader_->visitRoots(visitor);
  for (Class* klass = firstClass(); klass != nullptr; klass = klass->nextInSpace) {
    visitor.visit(klass->mirror);
  }
  roots_.forEach([&](Object*& root) { visitor.visit(root); });
}

void ClassSpace::visitRoots(RootVisitor& visitor, uintptr_t youngStart) {
  youngRoots_.visit(visitor, youngStart, [this](RootVisitor& filtered) { visitAllRoots(filtered); });
}

}  // namespace jkiln
