#include <algorithm>

#include "runtime/base/options.h"
#include "runtime/heap/collections.h"
#include "runtime/heap/heap_walk.h"

namespace jkiln {
namespace {

class Verifier final : public RootVisitor {
 public:
  Verifier(const CollectionContext& context, std::string_view when)
      : spaces_(context.spaces), references_(context.references), when_(when) {}

  void visit(Object*& root) override {
    if (isLiveOrNull(root)) return;
    fatal("{} a collection, the root at {:#x} holds {:#x}, which is no live object", when_, addressOf(&root),
          addressOf(root));
  }

  void verify(Object* object) {
    if (!isLiveOrNull(object)) fatal("{} a collection, no object is at {:#x}", when_, addressOf(object));
    const Class* klass = object->klass();
    forEachSlot(object, klass, [&](const Narrow* slot) { verifySlot(object, slot); });
    if (isReferenceShape(klass->shape)) verifySlot(object, references_.referentSlot(object));
  }

 private:
  // Right after marking, this shows that no marked or young object refers to an unmarked one.
  bool isLiveOrNull(Object* object) {
    if (object == nullptr) return true;
    const uintptr_t address = addressOf(object);
    const OldSpace& old = spaces_.old;
    const bool isHeld =
        old.holds(address)
            ? !old.regions.at(address).isUnswept || old.marks.isMarked(address)
            : std::ranges::any_of(spaces_.young(), [&](const Space* space) { return space->holds(address); });
    if (address % objectAlignment() != 0 || !isHeld) return false;
    const uintptr_t klass = addressOf(object->klass());
    return klass >= kMiB && klass < 2 * kGiB && klass % alignof(Class) == 0 &&
           object->klass()->self == object->klass();
  }

  void verifySlot(Object* holder, const Narrow* slot) {
    Object* target = widen(*slot);
    if (!isLiveOrNull(target)) fail(holder, slot, "is no live object");
    const bool isOldToYoung =
        addressOf(slot) < spaces_.youngStart() && addressOf(target) >= spaces_.youngStart();
    if (isOldToYoung && *cardOf(addressOf(slot)) == kCleanCard)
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
  RootParts(context.roots, {RootKind::Strong, RootKind::OfClasses, RootKind::Weak},
            {.threads = context.threads})
      .visitAll(alone, verifier);
  verifier.visit(context.references.pending);
  const auto verify = [&](Object* object) { verifier.verify(object); };
  context.spaces.old.forEachObject(verify);
  forEachObjectIn(context.spaces.survivors(), verify);
}

}  // namespace jkiln
