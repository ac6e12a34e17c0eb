#pragma once

#include <cstring>
#include <thread>
#include <vector>

#include "runtime/base/intended_races.h"
#include "runtime/heap/array_slice.h"
#include "runtime/heap/card_scanning.h"
#include "runtime/heap/promotion_buffer.h"
#include "runtime/heap/work_stealing.h"

namespace jkiln {

// One worker of a young collection. It copies depth first, which leaves an object next to the first of its
// children. Its work list holds slots that refer to objects which are to move, each slot once, and the slices
// of large arrays that are still to be copied. With `kInforms` a cycle is under way, and old objects matter.
template <bool kParallel, bool kInforms>
class Scavenger final : public RootVisitor, public Liveness {
 public:
  Scavenger(const CollectionContext& context, WorkDeque& work)
      : old_(context.spaces.old),
        references_(context.references),
        survivors_(context.spaces.emptySurvivors()),
        firstYoung_(narrow(objectAt(context.spaces.youngStart()))),
        edenBase_(context.spaces.eden.base()),
        keptYoungBytes_(context.spaces.eden.usedBytes()),
        promotions_(old_),
        work_(work),
        informer_(context) {}

  void visit(Object*& root) override {
    if (isCondemned(root)) {
      root = widen(evacuate(root));
    } else if (kInforms && root != nullptr && narrow(root) < firstYoung_) {
      informer_.noteRoot(narrow(root));
    }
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

  void keep(Narrow* slot) { reach(slot); }

  void keep(std::span<const SlotGroup> groups) {
    for (size_t index = 0; index < groups.size(); ++index) {
      if (const size_t ahead = index + kGroupsAhead; ahead < groups.size())
        __builtin_prefetch(groups[ahead].first + std::countr_zero(groups[ahead].mask), 1);
      for (uint64_t mask = groups[index].mask; mask != 0; mask &= mask - 1) {
        push(groups[index].first + std::countr_zero(mask));
      }
      if (work_.size() >= kBatchSlots) drain();
    }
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
      if (moved >= firstYoung_ && narrow(objectAt(item)) < firstYoung_) writeBarrier(slot);
      if (kParallel && --untilOffer == 0) {
        untilOffer = kSlotsBetweenOffers;
        work_.offer();
      }
    }
  }

  // Works until no worker has anything left.
  void finish() {
    do {
      drain();
    } while (work_.refill());
  }

  void retire() {
    retireSurvivorBuffer();
    promotions_.retire();
    informer_.flush();
  }

 private:
  static constexpr size_t kSurvivorBufferBytes = size_t{32} * 1024;
  // Small objects are copied in blocks of this size, which may run past their ends.
  static constexpr size_t kBlockBytes = 32;
  static constexpr size_t kWriteAheadBytes = 512;
  static constexpr size_t kGroupsAhead = 16;
  // Slots from cards are gathered until there are this many, so that their prefetches overlap.
  static constexpr size_t kBatchSlots = 32;
  static constexpr unsigned kSlotsBetweenOffers = 512;

  bool isCondemned(const Object* object) const {
    const uintptr_t address = addressOf(object);
    if (narrow(object) < firstYoung_) return kInforms && object != nullptr && old_.isCondemned(address);
    return !survivors_.holds(address) || survivors_.isObstacle(address);
  }

  [[gnu::always_inline]] void push(Narrow* slot) {
    __builtin_prefetch(widen(*slot), 1);
    work_.push(addressOf(slot));
  }

  [[gnu::always_inline]] void reach(Narrow* slot) {
    const Narrow target = *slot;
    if (target >= firstYoung_) {
      push(slot);
    } else if (kInforms && target != Narrow::Null) {
      old_.isCondemned(addressOf(widen(target))) ? push(slot) : informer_.noteSlot(slot, target);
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
    Object* copy =
        bytes <= PromotionBuffer::kLargestBufferedBytes ? objectAt(tryAllocate(object, bytes)) : nullptr;
    if (copy == nullptr) [[unlikely]]
      return evacuateSlowly(object, header, bytes);
    __builtin_prefetch(copy->address<char>(kWriteAheadBytes), 1);
    const Header forwarded = Header::forwardedTo(narrow(copy));
    // Copying first keeps the wide loads clear of the atomic store, which would stall them.
    copyBytes(copy, object, bytes);
    if constexpr (kParallel) {
      if (!sharedHeader.compare_exchange_strong(header, forwarded, std::memory_order_relaxed)) [[unlikely]] {
        takeBack(copy);
        return forwardeeOf(object, header);
      }
    } else {
      headerOf(object) = forwarded;
    }
    return scanCopy(copy, klass);
  }

  // It is claimed before it is given room, or each worker that came to a large one would take as much.
  [[gnu::noinline]] Narrow evacuateSlowly(Object* object, Header header, size_t bytes) {
    std::atomic_ref<Header> sharedHeader(headerOf(object));
    if (kParallel && !sharedHeader.compare_exchange_strong(header, Header::forwardedTo(Narrow::Null),
                                                           std::memory_order_relaxed))
      return forwardeeOf(object, header);
    Object* copy = objectAt(allocate(object, bytes));
    sharedHeader.store(Header::forwardedTo(narrow(copy)), std::memory_order_relaxed);
    headerOf(copy) = header;
    if (header.klass()->isArray() && ArraySlice::isWorthSlicing(bytes)) {
      *copy->address<int64_t>(kArrayLengthOffset) = *object->address<int64_t>(kArrayLengthOffset);
      work_.push(ArraySlice(object, bytes).asItem());
      noteClass(header.klass());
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
      reach(--slot);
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

  [[gnu::always_inline]] Narrow scanCopy(Object* copy, const Class* klass) {
    forEachSlot(copy, klass, [this] [[gnu::always_inline]] (Narrow * slot) { reach(slot); });
    if (isReferenceShape(klass->shape)) [[unlikely]]
      scanReferent(copy, klass->shape);
    noteClass(klass);
    return narrow(copy);
  }

  // Another worker may be moving the mirror, which is a root. Then it needs no shading.
  [[gnu::always_inline]] void noteClass(const Class* klass) {
    if (!kInforms || !klass->isCollectable) return;
    const Narrow mirror = narrow(__atomic_load_n(&klass->mirror, __ATOMIC_RELAXED));
    if (mirror < firstYoung_ && mirror != Narrow::Null) informer_.noteRoot(mirror);
  }

  [[gnu::always_inline]] static void copyBytes(Object* to, Object* from, size_t bytes) {
    [[maybe_unused]] const UncheckedReads racesWithOtherWorkers;
    if (bytes > 2 * kBlockBytes) [[unlikely]] {
      std::memcpy(to->address<char>(0), from->address<char>(0), bytes);
      return;
    }
    std::memcpy(to->address<char>(0), from->address<char>(0), kBlockBytes);
    if (bytes > kBlockBytes)
      std::memcpy(to->address<char>(kBlockBytes), from->address<char>(kBlockBytes), kBlockBytes);
  }

  [[gnu::noinline]] void scanReferent(Object* reference, Shape shape) {
    Narrow* slot = references_.referentSlot(reference);
    if (*slot >= firstYoung_ && isDiscovering_ && references_.isWeak(reference, shape, /*isMarking=*/false)) {
      discovered_.push_back(reference);
    } else if (*slot >= firstYoung_ || isCondemned(widen(*slot))) {
      push(slot);
    } else if (kInforms && *slot != Narrow::Null) {
      informer_.noteReferent(reference, slot, *slot);
    }
  }

  bool staysYoung(const Object* object) const { return addressOf(object) - edenBase_ < keptYoungBytes_; }

  // 0 unless a block's worth of the buffer follows the copy.
  [[gnu::always_inline]] uintptr_t tryAllocate(const Object* object, size_t bytes) {
    if (!staysYoung(object)) return promotions_.tryAllocate(bytes, kBlockBytes);
    if (bytes + kBlockBytes > survivorBuffer_.bytes()) [[unlikely]]
      return 0;
    return std::exchange(survivorBuffer_.start, survivorBuffer_.start + bytes);
  }

  [[gnu::noinline]] void takeBack(Object* copy) {
    if (narrow(copy) < firstYoung_) return promotions_.takeBack(addressOf(copy));
    survivorBuffer_.start = addressOf(copy);
  }

  uintptr_t allocate(const Object* object, size_t bytes) {
    if (staysYoung(object)) {
      if (const uintptr_t start = allocateSurvivor(bytes)) return start;
      keptYoungBytes_ = 0;
    }
    return promotions_.allocate(bytes);
  }

  uintptr_t allocateSurvivor(size_t bytes) {
    if (bytes > PromotionBuffer::kLargestBufferedBytes) return survivors_.allocate(bytes);
    if (bytes > survivorBuffer_.bytes()) {
      const uintptr_t start = survivors_.allocate(kSurvivorBufferBytes);
      if (start == 0) return 0;
      if (start != survivorBuffer_.end) {
        writeGap(survivorBuffer_);
        survivorBuffer_.start = start;
      }
      survivorBuffer_.end = start + kSurvivorBufferBytes;
    }
    return std::exchange(survivorBuffer_.start, survivorBuffer_.start + bytes);
  }

  void retireSurvivorBuffer() {
    const Range rest = std::exchange(survivorBuffer_, {});
    if (rest.bytes() != 0 && !survivors_.tryGiveBack(rest.start, rest.end)) writeGap(rest);
  }

  OldSpace& old_;
  const References& references_;
  Space& survivors_;
  const Narrow firstYoung_;
  const uintptr_t edenBase_;
  size_t keptYoungBytes_;  // Objects in this much of eden stay young: all, until the survivor space is full.
  Range survivorBuffer_;
  PromotionBuffer promotions_;
  bool isDiscovering_ = true;
  std::vector<Object*> discovered_;
  WorkDeque& work_;
  CycleInformer informer_;
};

}  // namespace jkiln
