#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/base/alignment.h"
#include "runtime/base/intended_races.h"
#include "runtime/heap/array_slice.h"
#include "runtime/heap/collections.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/work_stealing.h"

// A depth-first copy, which leaves an object next to the first of its children. The work list holds slots
// that point at young objects, each of them once, and the slices of large arrays that are still to be copied.
namespace jkiln {
namespace {

constexpr size_t kBufferBytes = size_t{32} * 1024;
// A larger object is allocated by itself, which bounds the gap at a buffer's end.
constexpr size_t kLargestBufferedBytes = 1024;
// Small objects are copied in blocks of this size, which may run past their ends.
constexpr size_t kBlockBytes = 32;
constexpr size_t kWriteAheadBytes = 512;
// What a worker claims of the old space at a time.
constexpr size_t kStripeBytes = 1024 * kCardBytes;
// Slots from dirty cards are gathered until there are this many, so that their prefetches overlap.
constexpr size_t kBatchSlots = 64;
constexpr unsigned kSlotsBetweenOffers = 512;

// A worker's piece of a space. A block's worth of memory follows `limit`.
struct CopyBuffer {
  Space& space;
  uintptr_t top = 0;
  uintptr_t limit = 0;
};

// What the workers share.
struct Scavenge {
  const CollectionContext& context;
  uintptr_t oldTop;  // As the collection began.
  std::atomic<uintptr_t> nextStripe;
  WorkStealing work;
};

// The first card in [card, end) that is dirty, or `end`. Nearly all are clean.
uint8_t* findDirtyCard(uint8_t* card, uint8_t* end) {
  auto* found = static_cast<uint8_t*>(std::memchr(card, kDirtyCard, end - card));
  return found == nullptr ? end : found;
}

template <bool kParallel>
class Scavenger final : public RootVisitor, public Liveness {
 public:
  Scavenger(Scavenge& scavenge, unsigned worker)
      : scavenge_(scavenge),
        spaces_(scavenge.context.spaces),
        references_(scavenge.context.references),
        firstYoung_(narrow(objectAt(spaces_.youngStart()))),
        edenBase_(spaces_.eden.base()),
        keptYoungBytes_(spaces_.eden.usedBytes()),
        survivorBuffer_{.space = spaces_.emptySurvivors()},
        oldBuffer_{.space = spaces_.old},
        work_(scavenge.work.dequeOf(worker)) {}

  void visit(Object*& root) override {
    if (isCondemned(root)) root = widen(evacuate(root));
  }

  bool survives(Object*& root) override {
    if (!isCondemned(root)) return true;
    const Header header = headerOf(root);
    root = header.isForwarded() ? widen(header.forwardee()) : nullptr;
    return root != nullptr;
  }

  // From now on referents are copied like any other field.
  void endDiscovery(std::vector<Object*>& all) {
    all.insert(all.end(), discovered_.begin(), discovered_.end());
    isDiscovering_ = false;
  }

  void keep(Narrow* slot) { pushIfYoung(slot); }

  // Children are copied after each part, while their parents are in the cache.
  void scanRoots(RootParts& roots) {
    while (roots.visitNext(scavenge_.context.workers, *this)) {
      drain();
    }
  }

  void scanDirtyCards() {
    while (true) {
      const uintptr_t start = scavenge_.nextStripe.fetch_add(kStripeBytes, std::memory_order_relaxed);
      if (start >= scavenge_.oldTop) return;
      scanStripe(start, std::min(start + kStripeBytes, scavenge_.oldTop));
    }
  }

  // Works until no worker has anything left.
  void finish() {
    do {
      drain();
    } while (work_.refill());
  }

  void retireBuffers() {
    retire(survivorBuffer_);
    retire(oldBuffer_);
  }

 private:
  bool isCondemned(const Object* object) {
    return narrow(object) >= firstYoung_ && !survivorBuffer_.space.holds(addressOf(object));
  }

  [[gnu::always_inline]] void pushIfYoung(Narrow* slot) {
    const Narrow target = *slot;
    if (target < firstYoung_) return;
    __builtin_prefetch(widen(target), 1);
    work_.push(addressOf(slot));
  }

  void drain() {
    unsigned untilOffer = kSlotsBetweenOffers;
    while (!work_.empty()) {
      const uintptr_t item = work_.pop();
      if (ArraySlice::isSlice(item)) [[unlikely]] {
        copyPiece(ArraySlice::of(item));
        continue;
      }
      auto* slot = reinterpret_cast<Narrow*>(item);
      const Narrow moved = evacuate(widen(*slot));
      *slot = moved;
      if (narrow(objectAt(addressOf(slot))) < firstYoung_ && moved >= firstYoung_) writeBarrier(slot);
      if (kParallel && --untilOffer == 0) {
        untilOffer = kSlotsBetweenOffers;
        work_.offer();
      }
    }
  }

  // Returns the object's new place. Other workers only store that, and never read the copy.
  [[gnu::always_inline]] Narrow evacuate(Object* object) {
    std::atomic_ref<Header> sharedHeader(headerOf(object));
    Header header = sharedHeader.load(std::memory_order_relaxed);
    if (header.isForwarded()) return forwardeeOf(object, header);

    prefetchNeighbours(object);
    const Class* klass = header.klass();
    const size_t bytes = sizeOf(object, klass);
    if (bytes > kLargestBufferedBytes) [[unlikely]]
      return evacuateLarge(object, header, bytes);
    Object* copy = objectAt(allocateCopy(object, bytes));
    const Header forwarded = Header::forwardedTo(narrow(copy));
    // Copying first keeps the wide loads clear of the atomic store, which would stall them.
    copyBytes(copy, object, bytes);
    if constexpr (kParallel) {
      if (!sharedHeader.compare_exchange_strong(header, forwarded, std::memory_order_relaxed)) [[unlikely]] {
        takeBack(addressOf(copy), bytes);
        return header.forwardee();
      }
    } else {
      headerOf(object) = forwarded;
    }

    return scanCopy(copy, klass);
  }

  // It is claimed before it is given room, or each worker that came to it would take as much.
  [[gnu::noinline]] Narrow evacuateLarge(Object* object, Header header, size_t bytes) {
    std::atomic_ref<Header> sharedHeader(headerOf(object));
    if (!sharedHeader.compare_exchange_strong(header, Header::forwardedTo(Narrow::Null)))
      return forwardeeOf(object, header);
    Object* copy = objectAt(allocateCopy(object, bytes));
    sharedHeader.store(Header::forwardedTo(narrow(copy)), std::memory_order_relaxed);
    headerOf(copy) = header;
    if (header.klass()->isArray() && ArraySlice::isWorthSlicing(bytes)) {
      *copy->address<int64_t>(kArrayLengthOffset) = *object->address<int64_t>(kArrayLengthOffset);
      work_.push(ArraySlice(object, bytes).asItem());
      return narrow(copy);
    }
    std::memcpy(copy->address<char>(kHeaderBytes), object->address<char>(kHeaderBytes), bytes - kHeaderBytes);
    return scanCopy(copy, header.klass());
  }

  // The slice is of the original, whose header leads to the copy.
  [[gnu::noinline]] void copyPiece(ArraySlice slice) {
    Object* original = slice.array();
    Object* copy = widen(std::atomic_ref(headerOf(original)).load(std::memory_order_relaxed).forwardee());
    const Class* klass = copy->klass();
    const auto [start, end] = slice.split(sizeOf(copy, klass), work_);
    if constexpr (kParallel) work_.offer();
    std::memcpy(copy->address<char>(start), original->address<char>(start), end - start);
    if (klass->shape != Shape::ReferenceArray) return;
    // The padding after the last element is zero.
    for (auto* slot = copy->address<Narrow>(end); slot != copy->address<Narrow>(start);) {
      pushIfYoung(--slot);
    }
  }

  // A claimed object gets its place in a moment.
  [[gnu::always_inline]] static Narrow forwardeeOf(Object* object, Header header) {
    while (kParallel && header.forwardee() == Narrow::Null) [[unlikely]] {
      std::this_thread::yield();
      header = std::atomic_ref<Header>(headerOf(object)).load(std::memory_order_relaxed);
    }
    return header.forwardee();
  }

  // Undoes this worker's latest allocation. What lies beyond a buffer's top may go back as untouched memory.
  [[gnu::noinline]] void takeBack(uintptr_t start, size_t bytes) {
    std::memset(reinterpret_cast<void*>(start), 0, bytes + kBlockBytes);
    (start < spaces_.youngStart() ? oldBuffer_ : survivorBuffer_).top = start;
  }

  [[gnu::always_inline]] Narrow scanCopy(Object* copy, const Class* klass) {
    forEachSlot(copy, klass, [this] [[gnu::always_inline]] (Narrow * slot) { pushIfYoung(slot); });
    if (isReferenceShape(klass->shape)) [[unlikely]]
      discover(copy, klass->shape);
    return narrow(copy);
  }

  [[gnu::always_inline]] static void copyBytes(Object* to, Object* from, size_t bytes) {
    [[maybe_unused]] const UncheckedReads racesWithOtherWorkers;
    if (bytes > 2 * kBlockBytes) [[unlikely]] {
      std::memcpy(to->address<char>(0), from->address<char>(0), bytes);
      return;
    }
    std::memcpy(to->address<char>(0), from->address<char>(0), kBlockBytes);
    if (bytes > kBlockBytes) {
      std::memcpy(to->address<char>(kBlockBytes), from->address<char>(kBlockBytes), kBlockBytes);
    }
  }

  [[gnu::noinline]] void discover(Object* reference, Shape shape) {
    Narrow* referent = references_.referentSlot(reference);
    if (*referent >= firstYoung_ && isDiscovering_ && references_.isWeak(reference, shape, false)) {
      discovered_.push_back(reference);
    } else {
      pushIfYoung(referent);
    }
  }

  [[gnu::always_inline]] uintptr_t allocateCopy(const Object* object, size_t bytes) {
    if (addressOf(object) - edenBase_ < keptYoungBytes_) {
      if (const uintptr_t start = allocateIn(survivorBuffer_, bytes)) [[likely]]
        return start;
      keptYoungBytes_ = 0;
    }
    const uintptr_t start = allocateIn(oldBuffer_, bytes);
    JKILN_CHECK(start != 0);
    spaces_.recordOldObject(start, bytes);
    return start;
  }

  [[gnu::always_inline]] uintptr_t allocateIn(CopyBuffer& buffer, size_t bytes) {
    const uintptr_t start = buffer.top;
    if (start + bytes > buffer.limit) [[unlikely]]
      return allocateOutside(buffer, bytes);
    buffer.top = start + bytes;
    __builtin_prefetch(objectAt(start + kWriteAheadBytes), 1);
    return start;
  }

  [[gnu::noinline]] uintptr_t allocateOutside(CopyBuffer& buffer, size_t bytes) {
    if (bytes > kLargestBufferedBytes) return buffer.space.allocate(bytes);
    const uintptr_t start = buffer.space.allocate(kBufferBytes);
    if (start == 0) return 0;
    if (start != buffer.limit + kBlockBytes) {
      retire(buffer);
      buffer.top = start;
    }
    buffer.limit = start + kBufferBytes - kBlockBytes;
    return std::exchange(buffer.top, buffer.top + bytes);
  }

  void retire(CopyBuffer& buffer) {
    if (buffer.top == 0) return;
    // The block after the top may have been written to, so it cannot go back as untouched memory.
    uintptr_t end = buffer.limit + kBlockBytes;
    if (buffer.space.tryGiveBack(buffer.top + kBlockBytes, end)) end = buffer.top + kBlockBytes;
    spaces_.makeGap(buffer.top, end);
    buffer.top = buffer.limit = 0;
  }

  void scanStripe(uintptr_t start, uintptr_t end) {
    uint8_t* const first = cardOf(start);
    uint8_t* const last = cardOf(end);
    for (uint8_t* card = findDirtyCard(first, last); card != last; card = findDirtyCard(card, last)) {
      const uintptr_t runStart = start + (card - first) * kCardBytes;
      for (; card != last && *card == kDirtyCard; ++card) {
        *card = kCleanCard;
      }
      scanOldRange(runStart, start + (card - first) * kCardBytes);
    }
  }

  // An old Reference holds its referent strongly until the next full collection.
  void scanOldRange(uintptr_t start, uintptr_t end) {
    const auto scanRun = [&](Narrow* first, Narrow* last) {
      last = std::min(last, reinterpret_cast<Narrow*>(end));
      for (Narrow* slot = std::max(first, reinterpret_cast<Narrow*>(start)); slot < last; ++slot) {
        pushIfYoung(slot);
        if (work_.size() >= kBatchSlots) drain();
      }
    };
    forEachObject(addressOf(spaces_.firstObjectOn(start)), end, [&](Object* object, const Class* klass) {
      forEachRun(object, klass, scanRun);
      if (isReferenceShape(klass->shape)) {
        scanRun(references_.referentSlot(object), references_.referentSlot(object) + 1);
      }
    });
  }

  Scavenge& scavenge_;
  Spaces& spaces_;
  const References& references_;
  const Narrow firstYoung_;
  const uintptr_t edenBase_;
  size_t keptYoungBytes_;  // Objects in this much of eden stay young: all, until the survivor space is full.
  CopyBuffer survivorBuffer_;
  CopyBuffer oldBuffer_;
  bool isDiscovering_ = true;
  std::vector<Object*> discovered_;
  WorkDeque& work_;
};

// The steps of one collection.
template <bool kParallel>
class YoungCollection final : public Tracer {
 public:
  explicit YoungCollection(Scavenge& scavenge) : scavenge_(scavenge), context_(scavenge.context) {
    for (unsigned worker = 0; worker < context_.workers.count(); ++worker) {
      scavengers_.push_back(std::make_unique<Scavenger<kParallel>>(scavenge, worker));
    }
  }

  void run() {
    const RootScan scan{.threads = context_.threads, .youngStart = context_.spaces.youngStart()};
    RootParts roots(context_.roots, {RootKind::Strong, RootKind::OfClasses}, scan);
    first().visit(context_.references.pending);
    copyAll([&](Scavenger<kParallel>& scavenger) {
      scavenger.scanRoots(roots);
      scavenger.scanDirtyCards();
    });

    std::vector<Object*> discovered;
    for (const auto& scavenger : scavengers_) {
      scavenger->endDiscovery(discovered);
    }
    context_.references.process(discovered, *this, context_.workers);
    updateWeakRoots(context_.roots, scan, context_.workers, *this);
    for (const auto& scavenger : scavengers_) {
      scavenger->retireBuffers();
    }
  }

  bool survives(Object*& root) override { return first().survives(root); }

  void resurrect(std::span<Narrow* const> slots) override {
    for (Narrow* slot : slots) {
      first().keep(slot);
    }
    copyAll([](Scavenger<kParallel>& /*scavenger*/) {});
  }

 private:
  Scavenger<kParallel>& first() { return *scavengers_.front(); }

  template <typename FindWork>
  void copyAll(FindWork findWork) {
    context_.workers.run([&](unsigned worker) {
      if (worker != 0 && !scavenge_.work.tryJoin()) return;
      findWork(*scavengers_[worker]);
      scavengers_[worker]->finish();
    });
    scavenge_.work.resume();
  }

  Scavenge& scavenge_;
  const CollectionContext& context_;
  std::vector<std::unique_ptr<Scavenger<kParallel>>> scavengers_;
};

}  // namespace

void collectYoung(const CollectionContext& context) {
  Spaces& spaces = context.spaces;
  spaces.old.setCapacity(spaces.old.reservedBytes());
  // Promoted objects start on a card of their own, so that no worker cleans a card that another has marked.
  const uintptr_t oldTop = alignUp(spaces.old.top(), kCardBytes);
  spaces.makeGap(spaces.old.top(), oldTop);
  spaces.old.setTop(oldTop);

  Scavenge scavenge{.context = context,
                    .oldTop = oldTop,
                    .nextStripe = spaces.old.base(),
                    .work = WorkStealing(context.workers.count())};
  if (context.workers.count() > 1) {
    YoungCollection<true>(scavenge).run();
  } else {
    YoungCollection<false>(scavenge).run();
  }

  spaces.eden.clear();
  spaces.survivors().clear();
  spaces.swapSurvivors();
}

}  // namespace jkiln
