#pragma once

#include "runtime/heap/references.h"
#include "runtime/heap/roots.h"
#include "runtime/heap/spaces.h"

// The two collections. They know spaces, classes and roots, but no policy.
namespace jkiln {

struct CollectionContext {
  Spaces& spaces;
  const RootSet& roots;
  std::span<Thread* const> threads;
  References& references;
  Workers& workers;
};

// Copies what lives in eden to the empty survivor space, as far as that has capacity. The rest of it, and
// what lives in the other survivor space, goes to the old space.
void collectYoung(const CollectionContext& context);

// Slides every live object to the bottom of the old space.
void collectFull(const CollectionContext& context);

// Ends the process with a description if a root, or a slot outside eden, holds no object or lacks its card.
void verifyHeap(const CollectionContext& context, std::string_view when);

}  // namespace jkiln
