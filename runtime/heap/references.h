#pragma once

#include <vector>

#include "runtime/heap/roots.h"

// The rules of java.lang.ref, for both collections.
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
  // A full collection treats a soft reference as weak if it was last used before this.
  int64_t softCutoffMillis = INT64_MIN;
  // A root: the head of the list that the library's reference handler takes.
  Object* pending = nullptr;

  Narrow* referentSlot(Object* reference) const { return reference->address<Narrow>(referentOffset); }

  // Whether a collection should leave the referent untraced, and list the reference as discovered.
  bool isWeak(Object* reference, Shape shape, bool isFullCollection) const;

  // Updates or clears the referents of the discovered references, and makes pending those that are done.
  void process(std::span<Object* const> discovered, Tracer& tracer, Workers& workers);
};

}  // namespace jkiln
