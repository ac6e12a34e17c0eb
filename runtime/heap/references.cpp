#include "runtime/heap/references.h"

namespace jkiln {

bool References::isWeak(Object* reference, Shape shape, bool isFullCollection) const {
  if (shape == Shape::SoftReference) {
    return isFullCollection && reference->load<int64_t>(timestampOffset) < softCutoffMillis;
  }
  // Once it has been found, a final reference holds its referent until the finalizer has run.
  return shape != Shape::FinalReference || reference->load<Narrow>(nextOffset) == Narrow::Null;
}

void References::addPending(Object* reference) {
  reference->storeRef(discoveredOffset, pending);
  pending = reference;
}

bool References::updateReferent(Object* reference, Tracer& tracer) const {
  Object* referent = widen(*referentSlot(reference));
  if (!tracer.survives(referent)) return false;
  reference->storeRef(referentOffset, referent);
  return true;
}

void References::clearIfDead(Object* reference, Tracer& tracer) {
  if (updateReferent(reference, tracer)) return;
  *referentSlot(reference) = Narrow::Null;
  addPending(reference);
}

// The order is that of the package's documentation: soft and weak references are cleared before finalization
// revives anything, and phantom references only for what it does not revive.
void References::process(std::span<Object* const> discovered, Tracer& tracer) {
  std::vector<Narrow*> finalizable;
  std::vector<Object*> phantoms;
  for (Object* reference : discovered) {
    const Shape shape = reference->klass()->shape;
    if (shape == Shape::PhantomReference) {
      phantoms.push_back(reference);
    } else if (shape != Shape::FinalReference) {
      clearIfDead(reference, tracer);
    } else if (!updateReferent(reference, tracer)) {
      finalizable.push_back(referentSlot(reference));
      reference->storeRef(nextOffset, reference);
      addPending(reference);
    }
  }
  tracer.resurrect(finalizable);
  for (Object* reference : phantoms) {
    clearIfDead(reference, tracer);
  }
}

}  // namespace jkiln
