#include "runtime/base/options.h"
#include "runtime/heap/collections.h"
#include "runtime/heap/object_walk.h"
#include "runtime/model/class_space.h"

namespace jkiln {
namespace {

class Verifier final : public RootVisitor {
 public:
  Verifier(const CollectionContext& context, std::string_view when)
      : spaces_(context.spaces), references_(context.references), when_(when) {}

  void visit(Object*& root) override {
    if (isObjectOrNull(root)) return;
    fatal("{} a collection, the root at {:#x} holds {:#x}, which is no object", when_, addressOf(&root),
          addressOf(root));
  }

  void verify(const Space& space) {
    forEachObject(space.base(), space.top(), [&](Object* object, const Class* klass) {
      if (!isObjectOrNull(object)) fatal("{} a collection, no object is at {:#x}", when_, addressOf(object));
      forEachSlot(object, klass, [&](const Narrow* slot) { verifySlot(object, slot); });
      if (isReferenceShape(klass->shape)) verifySlot(object, references_.referentSlot(object));
    });
  }

 private:
  bool isObjectOrNull(Object* object) {
    if (object == nullptr) return true;
    const uintptr_t address = addressOf(object);
    const auto holdsIt = [&](const Space* space) { return space->holds(address); };
    if (address % kObjectAlignment != 0 || std::ranges::none_of(spaces_.occupied(), holdsIt)) return false;
    const uintptr_t klass = addressOf(object->klass());
    return klass >= kMiB && klass < 2 * kGiB && klass % alignof(Class) == 0 &&
           object->klass()->self == object->klass();
  }

  void verifySlot(Object* holder, const Narrow* slot) {
    Object* target = widen(*slot);
    if (!isObjectOrNull(target)) fail(holder, slot, "is no object");
    const bool isOldToYoung =
        addressOf(slot) < spaces_.youngStart() && addressOf(target) >= spaces_.youngStart();
    if (isOldToYoung && *cardOf(addressOf(slot)) != kDirtyCard)
      fail(holder, slot, "is young, on a clean card");
  }

  [[noreturn]] void fail(Object* holder, const Narrow* slot, std::string_view fault) const {
    fatal("{} a collection, offset {} of the {} at {:#x} holds {:#x}, which {}", when_,
          addressOf(slot) - addressOf(holder), holder->klass()->name, addressOf(holder),
          addressOf(widen(*slot)), fault);
  }

  Spaces& spaces_;
  const References& references_;
  std::string_view when_;
};

}  // namespace

void verifyHeap(const CollectionContext& context, std::string_view when) {
  Verifier verifier(context, when);
  Workers alone;
  RootParts(context.roots, {RootKind::Strong, RootKind::OfClasses}, {.threads = context.threads})
      .visitAll(alone, verifier);
  verifier.visit(context.references.pending);
  RootParts(context.roots, {RootKind::Weak}, {context.threads, context.spaces.youngStart()})
      .visitAll(alone, verifier);
  verifier.verify(context.spaces.old);
  verifier.verify(context.spaces.survivors());
}

}  // namespace jkiln
