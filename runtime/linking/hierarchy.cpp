#include "runtime/linking/hierarchy.h"

#include "runtime/linking/dispatch_tables.h"

namespace jkiln {
namespace {

// The supertypes that keep an `implementor`.
template <typename Visit>
void forEachAbstractSupertype(const Class* klass, Visit visit) {
  for (Class* super = klass->super; super != nullptr; super = super->super) {
    if (super->isAbstract()) visit(super);
  }
  for (Class* interface : klass->allInterfaces) {
    visit(interface);
  }
}

}  // namespace

void addToHierarchy(Thread& thread, Class* klass) {
  if (klass->super != nullptr) klass->super->noSubclass.abandon(thread);
  for (Class* interface : klass->interfaces) {
    interface->noSubclass.abandon(thread);
  }
  forEachOverride(klass,
                  [&](Method* inherited, Method* /*selected*/) { inherited->notOverridden.abandon(thread); });

  if (klass->isAbstract() || klass->isInterface()) return;
  forEachAbstractSupertype(klass, [&](Class* super) {
    if (super->hasHadImplementor.exchange(true)) {
      super->oneImplementor.abandon(thread);
    } else {
      super->implementor = klass;
    }
  });
}

void removeFromHierarchy(Class* klass) {
  forEachAbstractSupertype(klass, [&](Class* super) {
    if (super->implementor == klass) super->implementor = nullptr;
  });
}

}  // namespace jkiln
