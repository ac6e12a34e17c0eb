#include "runtime/core/linking/hierarchy.h"

#include "runtime/code/invalidation.h"
#include "runtime/core/linking/dispatch_tables.h"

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
  if (klass->super != nullptr) abandon(thread, klass->super->noSubclass);
  for (Class* interface : klass->interfaces) {
    abandon(thread, interface->noSubclass);
  }
  forEachOverride(
      klass, [&](Method* inherited, Method* /*selected*/) { abandon(thread, inherited->notOverridden); });

  if (klass->isAbstract() || klass->isInterface()) return;
  forEachAbstractSupertype(klass, [&](Class* super) {
    if (super->implementor == klass) return;
    if (super->hasHadImplementor.exchange(true)) {
      abandon(thread, super->oneImplementor);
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
