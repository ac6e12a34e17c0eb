#pragma once

#include <vector>

#include "runtime/heap/roots.h"

// The rules of java.lang.ref, for all collections.
namespace jkiln {

// A collection that has traced all that is strongly reachable.
class Tracer : public Liveness {
 public:
  // Keeps the objects in these slots alive, with all that they reach. It discovers no further references.
  virtual void resurrect(std::span<Narrow* const> slots) = 0;

 protected:
  ~Tracer() = default;
};

struct References {
  // Offsets of the fields of Reference and SoftReference.
  uint32_t referentOffset = 0;
  uint32_t nextOffset = 0;
  uint32_t discoveredOffset = 0;
  uint32_t timestampOffset = 0;
  // Marking treats a soft reference as weak if it was last used before this.
  int64_t softCutoffMillis = INT64_MIN;
  // A root: the head of the list that the library's reference handler takes.
  Object* pending = nullptr;

  Narrow* referentSlot(Object* reference) const { return reference->address<Narrow>(referentOffset); }

  // Whether a collection should leave the referent untraced, and list the reference as discovered.
  bool isWeak(Object* reference, Shape shape, bool isMarking) const;

  // Updates or clears the referents of the discovered references, and makes pending those that are done.
  void process(std::span<Object* const> discovered, Tracer& tracer, Workers& workers);
};

// The References that one worker settles.
class ReferenceBatch {
 public:
  ReferenceBatch(const References& layout, Liveness& liveness) : layout_(&layout), liveness_(&liveness) {}

  // Updates its referent, or else makes it pending. Settling one again does nothing.
  void settle(Object* reference);
  // The slots of the dead objects that have to be revived for their finalizers.
  const std::vector<Narrow*>& finalizable() const { return finalizable_; }
  void prependPendingTo(Object*& list);

 private:
  const References* layout_;
  Liveness* liveness_;
  std::vector<Narrow*> finalizable_;
  Object* firstPending_ = nullptr;
  Object* lastPending_ = nullptr;
};

}  // namespace jkiln
