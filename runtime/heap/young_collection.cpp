#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include "runtime/heap/collector.h"
#include "runtime/heap/object_walk.h"
#include "runtime/heap/workers.h"

// A depth-first copy, which leaves an object next to the first of its children. The work list holds slots
// that point at young objects, and each slot is listed once.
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
  SharedWork work;
};

// The first card in [card, end) that is dirty, or `end`. Nearly all are clean.
uint8_t* findDirtyCard(uint8_t* card, uint8_t* end) {
  auto* found = static_cast<uint8_t*>(std::memchr(card, kDirtyCard, end - card));
  return found == nullptr ? end : found;
}

template <bool kParallel>
class Scavenger final : public RootVisitor, public Tracer {
 public:
  explicit Scavenger(Scavenge& scavenge)
      : scavenge_(scavenge),
        spaces_(scavenge.context.spaces),
        references_(scavenge.context.references),
        firstYoung_(narrow(objectAt(spaces_.youngStart()))),
        edenBase_(spaces_.eden.base()),
        keptYoungBytes_(spaces_.eden.usedBytes()),
        survivorBuffer_{.space = spaces_.emptySurvivors()},
        oldBuffer_{.space = spaces_.old},
        stack_(scavenge.work) {}

  void visit(Object*& root) override {
    if (isCondemned(root)) root = widen(evacuate(root));
  }

  bool survives(Object*& root) override {
    if (!isCondemned(root)) return true;
    const Header header = headerOf(root);
    root = header.isForwarded() ? widen(header.forwardee()) : nullptr;
    return root != nullptr;
  }

  void resurrect(std::span<Narrow* const> slots) override {
    isDiscovering_ = false;
    scavenge_.work.resume();
    for (Narrow* slot : slots) {
      pushIfYoung(slot);
    }
    finish();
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
    } while (stack_.refill());
  }

  void retireBuffers() {
    retire(survivorBuffer_);
    retire(oldBuffer_);
  }

  const std::vector<Object*>& discovered() const { return discovered_; }

 private:
  bool isCondemned(const Object* object) {
    return narrow(object) >= firstYoung_ && !survivorBuffer_.space.holds(addressOf(object));
  }

  [[gnu::always_inline]] void pushIfYoung(Narrow* slot) {
    const Narrow target = *slot;
    if (target < firstYoung_) return;
    __builtin_prefetch(widen(target), 1);
    stack_.push(addressOf(slot));
  }

  void drain() {
    unsigned untilOffer = kSlotsBetweenOffers;
    while (!stack_.empty()) {
      auto* slot = reinterpret_cast<Narrow*>(stack_.pop());
      const Narrow moved = evacuate(widen(*slot));
      *slot = moved;
      if (narrow(objectAt(addressOf(slot))) < firstYoung_ && moved >= firstYoung_) markCard(slot);
      if (kParallel && --untilOffer == 0) {
        untilOffer = kSlotsBetweenOffers;
        stack_.shareIfWanted();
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
    if (kParallel && bytes > kLargestBufferedBytes) [[unlikely]]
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
    std::memcpy(copy->address<char>(kHeaderBytes), object->address<char>(kHeaderBytes), bytes - kHeaderBytes);
    return scanCopy(copy, header.klass());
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
        if (stack_.size() >= kBatchSlots) drain();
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
  WorkStack stack_;
};

template <bool kParallel>
void runScavengers(Scavenge& scavenge) {
  const CollectionContext& context = scavenge.context;
  std::vector<std::unique_ptr<Scavenger<kParallel>>> workers(context.workerCount);
  for (auto& worker : workers) {
    worker = std::make_unique<Scavenger<kParallel>>(scavenge);
  }
  Scavenger<kParallel>& first = *workers.front();

  context.pool.run(context.workerCount, [&](unsigned index) {
    if (index == 0) {
      context.roots.visitStrong(first);
      first.visit(context.references.pending);
    } else if (!scavenge.work.tryJoin()) {
      return;
    }
    workers[index]->scanDirtyCards();
    workers[index]->finish();
  });

  std::vector<Object*> discovered;
  for (const auto& worker : workers) {
    discovered.insert(discovered.end(), worker->discovered().begin(), worker->discovered().end());
  }
  context.references.process(discovered, first);
  context.roots.visitWeak(first, Collection::Young);
  for (const auto& worker : workers) {
    worker->retireBuffers();
  }
}

}  // namespace

void collectYoung(const CollectionContext& context) {
  Spaces& spaces = context.spaces;
  spaces.old.setCapacity(spaces.old.reservedBytes());
  // Promoted objects start on a card of their own, so that no worker cleans a card that another has marked.
  const uintptr_t oldTop = alignUp(spaces.old.top(), kCardBytes);
  spaces.makeGap(spaces.old.top(), oldTop);
  spaces.old.setTop(oldTop);

  Scavenge scavenge{.context = context, .oldTop = oldTop, .nextStripe = spaces.old.base()};
  if (context.workerCount > 1) {
    runScavengers<true>(scavenge);
  } else {
    runScavengers<false>(scavenge);
  }

  spaces.eden.clear();
  spaces.survivors().clear();
  spaces.swapSurvivors();
}

}  // namespace jkiln
