#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

#include "runtime/heap/collections.h"
#include "runtime/heap/marker.h"

namespace jkiln {
namespace {

void markAll(const CollectionContext& context) {
  Marker marker(context.spaces, context.references, context.spaces.young().back()->reserved().end);
  if (context.references.pending != nullptr) marker.shade({addressOf(context.references.pending)});
  RootParts roots(context.roots, {RootKind::Strong}, {.threads = context.threads, .isWhole = true});
  marker.trace(context.workers, [] { return false; }, &roots);
  JKILN_CHECK(marker.finish(context));
}

// An object's new address is the number of marked units below it, which a table of running totals gives in
// constant time. So one pass both updates and moves objects. The unit of work is a region's worth of
// addresses, with the objects that start in it.
class Compactor final : public RootVisitor {
 public:
  // Computes every new address.
  Compactor(const CollectionContext& context, LargeArrays largeArrays)
      : old_(context.spaces.old),
        references_(context.references),
        marks_(old_.marks),
        destinations_(context.spaces.memory().destinations.rows()),
        firstMoved_(narrow(objectAt(marks_.find<false>(old_.extent().start, old_.extent().end)))),
        firstYoung_(narrow(objectAt(context.spaces.youngStart()))),
        extents_{old_.extent()},
        next_(old_.extent().start) {
    for (const Space* space : context.spaces.young()) {
      extents_.push_back(space->extent());
    }
    for (const Range array : context.pinned) {
      array.start < context.spaces.youngStart() ? fixedCells_.push_back(Marks::cellAt(array.start))
                                                : old_.marks.unmark(array);
    }
    prepareRegions(largeArrays);
    std::ranges::sort(fixedCells_);
    for (const Range extent : extents_) {
      forEachRegionPart(extent, [&](Range part) { plan(part); });
    }
    hasMoved_ = std::vector<std::atomic<bool>>(pieces_.size());
  }

  // Of the spaces, as they were.
  std::span<const Range> extents() const { return extents_; }

  // A store would copy a page of the boot image.
  void visit(Object*& root) override {
    if (Object* moved = widen(destinationOf(narrow(root))); moved != root) root = moved;
  }

  void run(Workers& workers) {
    old_.regions.take({old_.extent().start, alignUp(next_, kRegionBytes)});
    workers.run([&](unsigned /*worker*/) { compactPieces(); });
    old_.rebuild(next_, gaps_);
  }

 private:
  // In the table: the objects that start in the cell stay where they are.
  static constexpr Narrow kFixed = Narrow::Null;

  void prepareRegions(LargeArrays largeArrays) {
    forEachRegionPart(old_.extent(), [&](Range part) {
      const bool stays = largeArrays == LargeArrays::Stay && marks_.isMarked(part.start);
      bool& startsLargeArray = old_.regions.at(part.start).startsLargeArray;
      startsLargeArray &= stays;
      if (startsLargeArray) fixedCells_.push_back(Marks::cellAt(part.start));
      if (old_.regions.stateOf(part.start) != RegionState::Data) {
        std::fill(cardOf(part.start), cardOf(part.end), kCleanCard);
      } else if (!stays) {
        old_.regions.setState(part.start, RegionState::Used);
      }
    });
  }

  void plan(Range part) {
    bool isEmpty = true;
    for (size_t cell = Marks::cellAt(part.start); Marks::startOfCell(cell) < part.end; ++cell) {
      const uint64_t bits = marks_.cell(cell);
      if (bits == 0) continue;
      isEmpty = false;
      while (nextFixed_ < fixedCells_.size() && fixedCells_[nextFixed_] < cell) {
        ++nextFixed_;
      }
      if (nextFixed_ < fixedCells_.size() && fixedCells_[nextFixed_] == cell) [[unlikely]] {
        planFixed(cell);
        continue;
      }
      destinations_[cell] = narrow(objectAt(next_));
      next_ += static_cast<size_t>(std::popcount(bits)) << alignmentShift;
    }
    const uintptr_t ownStart = marks_.firstOwnAddress(part.start);
    if (!isEmpty && ownStart < part.end) pieces_.push_back({ownStart, part.end});
  }

  void planFixed(size_t cell) {
    const Range range{Marks::startOfCell(cell), Marks::startOfCell(cell + 1)};
    destinations_[cell] = kFixed;
    uintptr_t address = range.start;
    if (Object* covering = widen(old_.firstObjectOn(address));
        marks_.isMarked(address) && addressOf(covering) < address) {
      address = rangeOf(covering).end;
      next_ += address - range.start;
    }
    while ((address = marks_.find<true>(address, range.end)) < range.end) {
      gaps_.push_back({next_, address});
      next_ = address = std::min(rangeOf(objectAt(address)).end, range.end);
    }
  }

  // A young array that is pinned has lost its marks.
  [[gnu::always_inline]] Narrow destinationOf(Narrow object) const {
    if (object < firstMoved_) return object;
    const uintptr_t address = addressOf(widen(object));
    const uint64_t bits = marks_.cell(Marks::cellAt(address));
    const Narrow first = destinations_[Marks::cellAt(address)];
    if (first == kFixed || (bits & Marks::bitAt(address)) == 0) [[unlikely]]
      return object;
    const auto unitsBefore = static_cast<uintptr_t>(std::popcount(bits & (Marks::bitAt(address) - 1)));
    return narrow(objectAt(addressOf(widen(first)) + (unitsBefore << alignmentShift)));
  }

  uintptr_t destinationOf(uintptr_t address) const {
    return addressOf(widen(destinationOf(narrow(objectAt(address)))));
  }

  [[gnu::always_inline]] void update(Narrow* slot, uintptr_t distance) const {
    if (*slot < firstMoved_) return;
    *slot = destinationOf(*slot);
    if (*slot >= firstYoung_) [[unlikely]]
      writeBarrier(objectAt(addressOf(slot) - distance));
  }

  void compactPieces() {
    std::vector<Range> runs;
    for (uint32_t index = nextPiece_++; index < pieces_.size(); index = nextPiece_++) {
      runs.clear();
      updatePiece(pieces_[index], runs);
      for (const Range run : runs) {
        const uintptr_t destination = destinationOf(run.start);
        awaitRoom({destination, destination + run.bytes()}, index);
        std::memmove(objectAt(destination)->address<char>(0), objectAt(run.start)->address<char>(0),
                     run.bytes());
      }
      hasMoved_[index] = true;
      hasMoved_[index].notify_all();
    }
  }

  // Waits until the earlier pieces whose objects lie in the range have moved. They were claimed before this
  // one, and wait only for still earlier ones. The objects of a piece lie below the start of the next.
  void awaitRoom(Range range, size_t ownIndex) const {
    const size_t firstBeyond =
        std::ranges::upper_bound(pieces_, range.start, {}, &Range::start) - pieces_.begin();
    for (size_t index = std::max<size_t>(firstBeyond, 1) - 1;
         index < ownIndex && pieces_[index].start < range.end; ++index) {
      hasMoved_[index].wait(false);
    }
  }

  // Lists the runs of objects that are to move together.
  void updatePiece(Range piece, std::vector<Range>& runs) const {
    uintptr_t lastDistance = 0;
    for (uintptr_t address = marks_.find<true>(piece.start, piece.end); address < piece.end;) {
      Object* object = objectAt(address);
      const Class* klass = object->klass();
      const size_t bytes = sizeOf(object, klass);
      const uintptr_t distance = address - destinationOf(address);
      forEachSlot(object, klass, [&] [[gnu::always_inline]] (Narrow * slot) { update(slot, distance); });
      if (isReferenceShape(klass->shape)) update(references_.referentSlot(object), distance);
      if (distance != 0 || bytes < kRegionBytes || !old_.regions.at(address).startsLargeArray)
        old_.record(address - distance, bytes);

      if (distance != 0 && distance == lastDistance && runs.back().end == address) {
        runs.back().end += bytes;
      } else if (distance != 0) {
        runs.push_back({address, address + bytes});
      }
      lastDistance = distance;
      address += bytes;
      if (address < piece.end && !marks_.isMarked(address)) address = marks_.find<true>(address, piece.end);
    }
  }

  OldSpace& old_;
  const References& references_;
  const Marks marks_;
  Narrow* const destinations_;  // For each cell of the marks: where its first marked unit goes.
  const Narrow firstMoved_;     // Nothing below this is dead.
  const Narrow firstYoung_;
  std::vector<Range> extents_;
  std::vector<size_t> fixedCells_;
  size_t nextFixed_ = 0;
  uintptr_t next_;                           // Where the next object goes, and in the end the top of all.
  std::vector<Range> gaps_;                  // Before the objects that stay.
  std::vector<Range> pieces_;                // Those that hold live objects.
  std::vector<std::atomic<bool>> hasMoved_;  // By piece.
  alignas(64) std::atomic<uint32_t> nextPiece_ = 0;
};

}  // namespace

void collectFull(const CollectionContext& context, LargeArrays largeArrays) {
  Spaces& spaces = context.spaces;
  markAll(context);
  Compactor compactor(context, largeArrays);
  const RootScan scan{.threads = context.threads, .isWhole = true};
  RootParts(context.roots, {RootKind::Strong, RootKind::OfClasses, RootKind::Weak}, scan)
      .visitAll(context.workers, compactor);
  compactor.visit(context.references.pending);
  compactor.run(context.workers);

  for (const Range extent : compactor.extents()) {
    spaces.old.marks.clear(extent);
    spaces.memory().destinations.clear(extent);
  }
  for (Space* space : spaces.young()) {
    space->clear();
    space->keepPinned(context.pinned);
  }
}

}  // namespace jkiln
