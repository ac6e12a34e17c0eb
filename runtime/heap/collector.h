#pragma once

#include "runtime/heap/handle.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/references.h"
#include "runtime/heap/spaces.h"

// The two collections. They know spaces, classes and roots, but no threads and no policy.
namespace jkiln {

class WorkerPool;

// All that points into the heap from outside it.
class RootSet {
 public:
  virtual void visitStrong(RootVisitor& visitor) = 0;
  // A young collection need not be offered old objects.
  virtual void visitWeak(WeakVisitor& visitor, Collection kind) = 0;

  // A full collection marks from these in place of visitStrong: first the roots that count whatever else
  // lives, and then, until there are no more, those that the marks imply. The rest are dropped before
  // anything moves.
  virtual void visitUnconditional(RootVisitor& visitor) { visitStrong(visitor); }
  virtual bool visitImplied(RootVisitor& /*visitor*/, WeakVisitor& /*marks*/) { return false; }
  virtual void dropUnreached() {}

 protected:
  ~RootSet() = default;
};

struct CollectionContext {
  Spaces& spaces;
  RootSet& roots;
  References& references;
  WorkerPool& pool;
  unsigned workerCount = 1;
};

// Copies what lives in eden to the empty survivor space, as far as that has capacity. The rest of it, and
// what lives in the other survivor space, goes to the old space.
void collectYoung(const CollectionContext& context);

// Slides every live object to the bottom of the old space.
void collectFull(const CollectionContext& context);

// Ends the process with a description if a root, or a slot outside eden, holds no object or lacks its card.
void verifyHeap(const CollectionContext& context, std::string_view when);

}  // namespace jkiln
