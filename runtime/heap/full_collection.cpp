#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "runtime/base/alignment.h"
#include "runtime/heap/collections.h"
#include "runtime/heap/marking.h"
#include "runtime/heap/object_walk.h"
#include "runtime/model/class_space.h"

// An object's new address is the number of marked words below it, which a table of running totals gives in
// constant time. So one pass both updates and moves objects.
namespace jkiln {
namespace {

struct Range {
  uintptr_t start;
  uintptr_t end;
};

class Compactor final : public RootVisitor, public Liveness {
 public:
  // Computes every new address.
  Compactor(const CollectionContext& context, const Marks& marks)
      : spaces_(context.spaces),
        references_(context.references),
        marks_(marks),
        destinations_(spaces_.destinations()),
        firstMoved_(narrow(objectAt(marks.find<false>(spaces_.old.base(), spaces_.old.top())))) {
    auto next = static_cast<uint32_t>(narrow(objectAt(spaces_.old.base())));
    for (const Space* space : spaces_.occupied()) {
      for (uintptr_t start = space->base(); start < space->top(); start += Marks::kRegionBytes) {
        const uintptr_t end = std::min(start + Marks::kRegionBytes, space->top());
        const uint32_t first = next;
        for (size_t cell = start / kCardBytes; cell * kCardBytes < end; ++cell) {
          const uint64_t bits = marks.cell(cell);
          if (bits == 0) continue;
          destinations_[cell] = static_cast<Narrow>(next);
          next += std::popcount(bits);
        }
        const uintptr_t ownStart = marks.firstOwnAddress(start);
        if (next != first && ownStart < end) regions_.push_back({.start = ownStart, .end = end});
      }
    }
    newTop_ = addressOf(widen(static_cast<Narrow>(next)));
    hasMoved_ = std::vector<std::atomic<bool>>(regions_.size());
  }

  uintptr_t newTop() const { return newTop_; }

  void visit(Object*& root) override { root = widen(destinationOf(narrow(root))); }

  bool survives(Object*& root) override {
    if (!marks_.isMarked(narrow(root))) root = nullptr;
    visit(root);
    return root != nullptr;
  }

  // Each worker calls this.
  void compactRegions() {
    std::vector<Range> runs;
    for (uint32_t index = nextRegion_++; index < regions_.size(); index = nextRegion_++) {
      runs.clear();
      updateRegion(regions_[index], runs);
      for (const Range run : runs) {
        const uintptr_t destination = addressOf(widen(destinationOf(narrow(objectAt(run.start)))));
        awaitRoom({.start = destination, .end = destination + (run.end - run.start)}, index);
        std::memmove(objectAt(destination)->address<char>(0), objectAt(run.start)->address<char>(0),
                     run.end - run.start);
      }
      hasMoved_[index] = true;
      hasMoved_[index].notify_all();
    }
  }

 private:
  [[gnu::always_inline]] Narrow destinationOf(Narrow object) const {
    if (object < firstMoved_) return object;
    const size_t cell = Marks::cellOf(object);
    const uint64_t marksBelow = marks_.cell(cell) & (Marks::bitOf(object) - 1);
    return static_cast<Narrow>(static_cast<uint32_t>(destinations_[cell]) + std::popcount(marksBelow));
  }

  [[gnu::always_inline]] void update(Narrow* slot) const {
    if (*slot >= firstMoved_) *slot = destinationOf(*slot);
  }

  // Waits until the earlier regions whose objects lie in the range have moved. They were claimed before this
  // one,
  // and wait only for still earlier ones. The objects of a region lie below the start of the next.
  void awaitRoom(Range range, size_t ownIndex) const {
    const size_t firstBeyond =
        std::ranges::upper_bound(regions_, range.start, {}, &Range::start) - regions_.begin();
    for (size_t index = std::max<size_t>(firstBeyond, 1) - 1;
         index < ownIndex && regions_[index].start < range.end; ++index) {
      hasMoved_[index].wait(false);
    }
  }

  // Lists the runs of adjacent live objects that are to move.
  void updateRegion(Range region, std::vector<Range>& runs) const {
    for (uintptr_t address = marks_.find<true>(region.start, region.end); address < region.end;
         address = marks_.find<true>(address, region.end)) {
      const uintptr_t start = address;
      const uintptr_t end = marks_.find<false>(start, region.end);
      const uintptr_t distance = start - addressOf(widen(destinationOf(narrow(objectAt(start)))));
      while (address < end) {
        Object* object = objectAt(address);
        const Class* klass = object->klass();
        const size_t bytes = sizeOf(object, klass);
        forEachSlot(object, klass, [this] [[gnu::always_inline]] (Narrow * slot) { update(slot); });
        if (isReferenceShape(klass->shape)) update(references_.referentSlot(object));
        spaces_.recordOldObject(address - distance, bytes);
        address += bytes;
      }
      if (distance != 0) runs.push_back({.start = start, .end = address});
    }
  }

  Spaces& spaces_;
  const References& references_;
  const Marks& marks_;
  Narrow* const destinations_;  // For each cell of the marks: where its first marked word goes.
  const Narrow firstMoved_;     // Nothing below this is dead.
  uintptr_t newTop_ = 0;
  std::vector<Range> regions_;               // Those that hold live objects.
  std::vector<std::atomic<bool>> hasMoved_;  // By region.
  alignas(64) std::atomic<uint32_t> nextRegion_ = 0;
};

}  // namespace

void collectFull(const CollectionContext& context) {
  Spaces& spaces = context.spaces;
  Marks marks(spaces);
  markLiveObjects(context, marks);

  Compactor compactor(context, marks);
  const RootScan scan{.threads = context.threads};
  RootParts(context.roots, {RootKind::Strong, RootKind::OfClasses}, scan)
      .visitAll(context.workers, compactor);
  compactor.visit(context.references.pending);
  updateWeakRoots(context.roots, scan, context.workers, compactor);
  context.workers.run([&](unsigned /*worker*/) { compactor.compactRegions(); });

  std::fill(cardOf(spaces.old.base()), cardOf(alignUp(spaces.old.top(), kCardBytes)), kCleanCard);
  spaces.old.setTop(compactor.newTop());
  spaces.eden.clear();
  spaces.survivors().clear();
  spaces.clearScratchTables();
}

}  // namespace jkiln
