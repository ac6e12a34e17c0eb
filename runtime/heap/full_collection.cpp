#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <vector>

#include "runtime/heap/collector.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/workers.h"

// Marks every word of each live object in a bitmap. An object's new address is then the number of marks below
// it, which a table of running totals gives in constant time, so one pass both updates and moves objects.
namespace jkiln {
namespace {

constexpr size_t kWordBytes = kObjectAlignment;
constexpr size_t kBitsPerCell = 64;
static_assert(kBitsPerCell * kWordBytes == kCardBytes);

// Indexed by Narrow, which is the number of a word.
class MarkBitmap {
 public:
  explicit MarkBitmap(const Spaces& spaces) : cells_(spaces.markBits()) {}

  static size_t cellOf(Narrow word) { return static_cast<size_t>(word) / kBitsPerCell; }
  static uint64_t bitOf(Narrow word) { return uint64_t{1} << (static_cast<size_t>(word) % kBitsPerCell); }

  uint64_t cell(size_t index) const { return cells_[index]; }
  bool isMarked(Narrow word) const { return (cells_[cellOf(word)] & bitOf(word)) != 0; }
  void mark(Narrow word) { cells_[cellOf(word)] |= bitOf(word); }

  void markRange(Narrow first, size_t bytes) {
    const auto last = static_cast<Narrow>(static_cast<size_t>(first) + bytes / kWordBytes - 1);
    const uint64_t fromFirst = -bitOf(first);
    const uint64_t upToLast = (bitOf(last) << 1) - 1;
    if (cellOf(first) == cellOf(last)) [[likely]] {
      cells_[cellOf(first)] |= fromFirst & upToLast;
      return;
    }
    cells_[cellOf(first)] |= fromFirst;
    std::fill(cells_ + cellOf(first) + 1, cells_ + cellOf(last), ~uint64_t{0});
    cells_[cellOf(last)] |= upToLast;
  }

  // The first address in [start, end) whose mark is `kMarked`, or `end`.
  template <bool kMarked>
  uintptr_t find(uintptr_t start, uintptr_t end) const {
    uint64_t wanted = -bitOf(narrow(objectAt(start)));
    for (size_t index = start / kCardBytes; index * kCardBytes < end; ++index) {
      if (const uint64_t bits = (kMarked ? cells_[index] : ~cells_[index]) & wanted) {
        return std::min(end, index * kCardBytes + std::countr_zero(bits) * kWordBytes);
      }
      wanted = ~uint64_t{0};
    }
    return end;
  }

 private:
  uint64_t* cells_;
};

class Marker final : public RootVisitor, public Tracer {
 public:
  explicit Marker(const CollectionContext& context)
      : bitmap_(context.spaces), roots_(context.roots), references_(context.references) {}

  void visit(Object*& root) override { mark(narrow(root)); }

  bool survives(Object*& root) override {
    if (root != nullptr && !bitmap_.isMarked(narrow(root))) root = nullptr;
    return root != nullptr;
  }

  void resurrect(std::span<Narrow* const> slots) override {
    isDiscovering_ = false;
    for (const Narrow* slot : slots) {
      mark(*slot);
    }
    finish();
  }

  void finish() {
    do {
      do {
        drain();
      } while (stack_.refill());
      work_.resume();
    } while (roots_.visitImplied(*this, *this));
  }

  const std::vector<Object*>& discovered() const { return discovered_; }

 private:
  // Objects wait in a queue of this length while their prefetches complete.
  static constexpr size_t kQueueLength = 8;

  [[gnu::always_inline]] void mark(Narrow object) {
    if (object == Narrow::Null || bitmap_.isMarked(object)) return;
    bitmap_.mark(object);
    stack_.push(addressOf(widen(object)));
  }

  void drain() {
    std::array<Object*, kQueueLength> queue{};
    size_t added = 0;
    for (size_t removed = 0; removed != added || !stack_.empty(); ++removed) {
      for (; added - removed < kQueueLength && !stack_.empty(); ++added) {
        queue[added % kQueueLength] = objectAt(stack_.pop());
        __builtin_prefetch(queue[added % kQueueLength]);
      }
      scan(queue[removed % kQueueLength]);
    }
  }

  [[gnu::always_inline]] void scan(Object* object) {
    prefetchNeighbours(object);
    const Class* klass = object->klass();
    bitmap_.markRange(narrow(object), sizeOf(object, klass));
    forEachSlot(object, klass, [this] [[gnu::always_inline]] (const Narrow* slot) { mark(*slot); });
    if (isReferenceShape(klass->shape)) [[unlikely]]
      discover(object, klass->shape);
    if (klass->isCollectable) mark(narrow(klass->mirror));
  }

  void discover(Object* reference, Shape shape) {
    const Narrow referent = *references_.referentSlot(reference);
    if (referent != Narrow::Null && isDiscovering_ && references_.isWeak(reference, shape, true)) {
      discovered_.push_back(reference);
    } else {
      mark(referent);
    }
  }

  MarkBitmap bitmap_;
  RootSet& roots_;
  const References& references_;
  bool isDiscovering_ = true;
  std::vector<Object*> discovered_;
  SharedWork work_;
  WorkStack stack_{work_};
};

class Compactor final : public RootVisitor, public WeakVisitor {
 public:
  // Computes every new address.
  explicit Compactor(const CollectionContext& context)
      : spaces_(context.spaces),
        references_(context.references),
        bitmap_(spaces_),
        destinations_(spaces_.destinations()),
        firstMoved_(narrow(objectAt(bitmap_.find<false>(spaces_.old.base(), spaces_.old.top())))) {
    auto next = static_cast<uint32_t>(narrow(objectAt(spaces_.old.base())));
    for (const Space* space : spaces_.occupied()) {
      for (size_t cell = space->base() / kCardBytes; cell * kCardBytes < space->top(); ++cell) {
        const uint64_t bits = bitmap_.cell(cell);
        if (bits == 0) continue;
        destinations_[cell] = static_cast<Narrow>(next);
        next += std::popcount(bits);
      }
    }
  }

  void visit(Object*& root) override { root = widen(destinationOf(narrow(root))); }

  bool survives(Object*& root) override {
    if (!bitmap_.isMarked(narrow(root))) root = nullptr;
    visit(root);
    return root != nullptr;
  }

  // Returns the new top of the old space.
  uintptr_t moveObjects() {
    uintptr_t top = spaces_.old.base();
    for (const Space* space : spaces_.occupied()) {
      uintptr_t start = bitmap_.find<true>(space->base(), space->top());
      while (start != space->top()) {
        const uintptr_t end = bitmap_.find<false>(start, space->top());
        moveRun(start, end, top);
        top += end - start;
        start = bitmap_.find<true>(end, space->top());
      }
    }
    return top;
  }

 private:
  [[gnu::always_inline]] Narrow destinationOf(Narrow object) const {
    if (object < firstMoved_) return object;
    const size_t cell = MarkBitmap::cellOf(object);
    const uint64_t marksBelow = bitmap_.cell(cell) & (MarkBitmap::bitOf(object) - 1);
    return static_cast<Narrow>(static_cast<uint32_t>(destinations_[cell]) + std::popcount(marksBelow));
  }

  [[gnu::always_inline]] void update(Narrow* slot) const {
    if (*slot >= firstMoved_) *slot = destinationOf(*slot);
  }

  // Adjacent live objects move together, in pieces that are still in the cache from their update.
  void moveRun(uintptr_t start, uintptr_t end, uintptr_t destination) {
    constexpr size_t kPieceBytes = size_t{16} * 1024;
    const uintptr_t distance = start - destination;
    for (uintptr_t address = start; address != end;) {
      const uintptr_t piece = address;
      while (address < std::min(end, piece + kPieceBytes)) {
        Object* object = objectAt(address);
        const Class* klass = object->klass();
        const size_t bytes = sizeOf(object, klass);
        forEachSlot(object, klass, [this] [[gnu::always_inline]] (Narrow * slot) { update(slot); });
        if (isReferenceShape(klass->shape)) update(references_.referentSlot(object));
        spaces_.recordOldObject(address - distance, bytes);
        address += bytes;
      }
      if (distance == 0) continue;
      std::memmove(reinterpret_cast<void*>(piece - distance), reinterpret_cast<void*>(piece),
                   address - piece);
    }
  }

  Spaces& spaces_;
  const References& references_;
  const MarkBitmap bitmap_;
  Narrow* const destinations_;  // For each cell of the bitmap: where its first marked word goes.
  const Narrow firstMoved_;     // Nothing below this is dead.
};

void markLiveObjects(const CollectionContext& context) {
  const auto marker = std::make_unique<Marker>(context);
  context.roots.visitUnconditional(*marker);
  marker->visit(context.references.pending);
  marker->finish();
  context.references.process(marker->discovered(), *marker);
  context.roots.dropUnreached();
}

}  // namespace

void collectFull(const CollectionContext& context) {
  Spaces& spaces = context.spaces;
  markLiveObjects(context);

  Compactor compactor(context);
  context.roots.visitStrong(compactor);
  compactor.visit(context.references.pending);
  context.roots.visitWeak(compactor, Collection::Full);
  const uintptr_t top = compactor.moveObjects();

  std::fill(cardOf(spaces.old.base()), cardOf(alignUp(spaces.old.top(), kCardBytes)), kCleanCard);
  spaces.old.setTop(top);
  spaces.eden.clear();
  spaces.survivors().clear();
  spaces.clearScratchTables();
}

}  // namespace jkiln
