// The collections that stop the world. They know spaces, classes and roots, but no policy.
#pragma once

#include <span>
#include <string_view>

#include "runtime/heap/references.h"
#include "runtime/heap/roots.h"
#include "runtime/heap/spaces.h"
#include "runtime/heap/workers.h"

namespace jkiln {

class Candidates;
class Marker;

struct CollectionContext {
  Spaces& spaces;
  const RootSet& roots;
  std::span<Thread* const> threads;
  References& references;
  Workers& workers;
  std::span<const Range> pinned = {};  // Primitive arrays that must not move, in order.
  // Of a cycle that is under way, while they want to hear of references to old objects.
  Marker* marker = nullptr;
  Candidates* candidates = nullptr;
  bool defersCards = false;  // The cycle only wants to hear which cards were dirty.
};

// Copies what lives in eden to the empty survivor space, as far as that has capacity. The rest of it, and
// what lives in the other survivor space or in a condemned region, goes to the old space. Returns how many
// cards it has scanned.
size_t collectYoung(const CollectionContext& context);

enum class LargeArrays : uint8_t { Stay, Move };
// Slides every live object to the bottom of the old space. No cycle is under way.
void collectFull(const CollectionContext& context, LargeArrays largeArrays);

// Ends the process with a description if a root, or a slot outside eden, holds no live object or lacks its
// card.
void verifyHeap(const CollectionContext& context, std::string_view when);

}  // namespace jkiln
