#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <vector>

#include "runtime/heap/cycle_informer.h"

namespace jkiln {

// Those of 64 neighbouring slots that refer to objects which are to move.
struct SlotGroup {
  static constexpr size_t kBytes = 64 * sizeof(Narrow);

  Narrow* first;
  uint64_t mask;
};

// Reads the old objects on cards. It moves nothing, so no worker promotes into a card that another is
// reading.
class CardScanner {
 public:
  explicit CardScanner(const CollectionContext& context);

  // In a pause: cleans and scans the cards that are not clean.
  void scanRegion(uintptr_t region);
  void finish();
  // These two are for work beside the program. The first tells whether a young object is referred to.
  bool scanCard(uintptr_t card);
  void scanDeferredCards(uintptr_t region);

  std::vector<SlotGroup> groups;
  size_t cardCount = 0;

 private:
  // Runs of cards wait in a queue of this length while their prefetches complete.
  static constexpr size_t kQueueLength = 8;

  void enqueueRuns(uintptr_t line, uint64_t cards);
  void enqueue(Range cards);
  void scan(Range cards);
  void scanSlots(Narrow* first, Narrow* end, Range cards, bool informs);
  void scanReferent(Object* reference, Range cards, bool informs);
  void add(Narrow* slot);

  const OldSpace& old_;
  const References& references_;
  const Narrow firstYoung_;
  uint64_t* const deferredCards_;
  const bool defersCards_;
  const bool informsCycle_;
  CycleInformer informer_;
  std::array<Range, kQueueLength> queue_{};
  size_t queuedCount_ = 0;
};

// From a sample: how many cards the program has dirtied since they were last scanned. Any thread may ask.
size_t estimateDirtyCards(const OldSpace& old);

// Beside the program: cleans the dirty cards that refer to no young object, which spares the next pause their
// scanning. A collection may come between any two calls.
class CardRefinement {
 public:
  using Stop = std::function<bool()>;

  explicit CardRefinement(const OldSpace& old) : claimed_(old.extent().start), scanned_(claimed_) {}

  // Each gives false if it has stopped early. Between the two every thread has to pass a poll, so that each
  // store whose card was claimed is complete and visible.
  bool claim(const OldSpace& old, const Stop& stop);
  bool scan(const CollectionContext& context, const Stop& stop);

 private:
  uintptr_t claimed_;
  std::atomic<uintptr_t> scanned_;
};

}  // namespace jkiln
