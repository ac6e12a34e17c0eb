#include "runtime/heap/card_scanning.h"

#include <algorithm>
#include <bit>

#include "runtime/base/unaligned.h"

namespace jkiln {
namespace {

constexpr size_t kCacheLineBytes = 64;
constexpr size_t kLineCards = size_t{1} << (kCardLineShift - kCardShift);

// Besides clean and dirty. A pause treats both as dirty, and the barrier overwrites both.
constexpr uint8_t kClaimedCard = 2;
constexpr uint8_t kRefinedCard = 3;  // It refers to a young object.

std::atomic_ref<uint8_t> atomicCard(uintptr_t address) { return std::atomic_ref(*cardOf(address)); }

bool hasCards(const OldSpace& old, uintptr_t region) {
  const RegionState state = old.regions.stateOf(region);
  return state != RegionState::Free && state != RegionState::Data;
}

// A bit for each of eight cards that is not clean.
uint64_t bitsOfCards(uint64_t cards) {
  constexpr uint64_t kLowBits = 0x0101010101010101;
  constexpr uint64_t kGatherer = 0x0102040810204080;
  return ((cards | cards >> 1) & kLowBits) * kGatherer >> 56;
}

}  // namespace

CardScanner::CardScanner(const CollectionContext& context)
    : old_(context.spaces.old),
      references_(context.references),
      firstYoung_(narrow(objectAt(context.spaces.youngStart()))),
      deferredCards_(context.spaces.memory().deferredCards.rows()),
      defersCards_(context.defersCards),
      informsCycle_(CycleInformer::isWanted(context) && !defersCards_),
      informer_(context) {}

void CardScanner::scanRegion(uintptr_t region) {
  if (!hasCards(old_, region)) return;
  for (uintptr_t line = region; line < region + kRegionBytes; line += kLineCards * kCardBytes) {
    uint8_t* const cards = cardOf(line);
    uint64_t any = 0;
    for (size_t offset = 0; offset < kLineCards; offset += sizeof any) {
      any |= loadUnaligned<uint64_t>(cards + offset);
    }
    if (any == 0) continue;

    uint64_t dirty = 0;
    for (size_t offset = 0; offset < kLineCards; offset += sizeof any) {
      dirty |= bitsOfCards(loadUnaligned<uint64_t>(cards + offset)) << offset;
    }
    std::fill_n(cards, kLineCards, kCleanCard);
    cardCount += std::popcount(dirty);
    if (defersCards_) deferredCards_[line >> kCardLineShift] |= dirty;
    enqueueRuns(line, dirty);
  }
}

void CardScanner::scanDeferredCards(uintptr_t region) {
  for (uintptr_t line = region; line < region + kRegionBytes; line += kLineCards * kCardBytes) {
    if (uint64_t& cards = deferredCards_[line >> kCardLineShift]; cards != 0)
      enqueueRuns(line, std::exchange(cards, 0));
  }
  finish();
  groups.clear();
}

void CardScanner::enqueueRuns(uintptr_t line, uint64_t cards) {
  for (; cards != 0; cards &= cards + (cards & -cards)) {
    const int first = std::countr_zero(cards);
    const int end = first + std::countr_one(cards >> first);
    enqueue({line + first * kCardBytes, line + end * kCardBytes});
  }
}

// A run's first object is looked up halfway through its wait.
void CardScanner::enqueue(Range cards) {
  __builtin_prefetch(&old_.firstObjectOn(cards.start));
  for (size_t offset = 0; offset < kCardBytes; offset += kCacheLineBytes) {
    __builtin_prefetch(objectAt(cards.start + offset));
  }
  if (const Range halfway = queue_[(queuedCount_ + kQueueLength / 2) % kQueueLength]; halfway.bytes() != 0)
    __builtin_prefetch(widen(old_.firstObjectOn(halfway.start)));
  if (const Range oldest = std::exchange(queue_[queuedCount_++ % kQueueLength], cards); oldest.bytes() != 0)
    scan(oldest);
}

void CardScanner::finish() {
  for (Range& cards : queue_) {
    if (cards.bytes() != 0) scan(std::exchange(cards, {}));
  }
  informer_.flush();
}

bool CardScanner::scanCard(uintptr_t card) {
  groups.clear();
  if (defersCards_) deferredCards_[card >> kCardLineShift] |= uint64_t{1} << (card / kCardBytes % kLineCards);
  scan({card, card + kCardBytes});
  return !groups.empty();
}

[[gnu::always_inline]] inline void CardScanner::add(Narrow* slot) {
  auto* first = reinterpret_cast<Narrow*>(addressOf(slot) & -SlotGroup::kBytes);
  if (groups.empty() || groups.back().first != first) groups.push_back({first, 0});
  groups.back().mask |= uint64_t{1} << (slot - first);
}

[[gnu::always_inline]] inline void CardScanner::scanSlots(Narrow* first, Narrow* end, Range cards,
                                                          bool informs) {
  end = std::min(end, reinterpret_cast<Narrow*>(cards.end));
  for (Narrow* slot = std::max(first, reinterpret_cast<Narrow*>(cards.start)); slot < end; ++slot) {
    const Narrow target = loadSlot(slot);
    if (target >= firstYoung_) {
      add(slot);
    } else if (informs && target != Narrow::Null) {
      old_.isCondemned(addressOf(widen(target))) ? add(slot) : informer_.noteSlot(slot, target);
    }
  }
}

// Only marking clears the referent of an old Reference.
void CardScanner::scanReferent(Object* reference, Range cards, bool informs) {
  Narrow* slot = references_.referentSlot(reference);
  const Narrow target = cards.holds(addressOf(slot)) ? loadSlot(slot) : Narrow::Null;
  if (target == Narrow::Null) return;
  if (target >= firstYoung_ || old_.isCondemned(addressOf(widen(target)))) {
    add(slot);
  } else if (informs) {
    informer_.noteReferent(reference, slot, target);
  }
}

void CardScanner::scan(Range cards) {
  old_.forEachObjectOn(cards, [&] [[gnu::always_inline]] (Object * object, const Class* klass) {
    // One that moves is scanned as it is copied, if it lives.
    if (informsCycle_ && old_.isCondemned(addressOf(object))) return;
    const bool informs = informsCycle_ && informer_.wantsSlotsOf(object);
    forEachRun(object, klass, [&] [[gnu::always_inline]] (Narrow * first, Narrow * end) {
      scanSlots(first, end, cards, informs);
    });
    if (isReferenceShape(klass->shape)) [[unlikely]]
      scanReferent(object, cards, informs);
  });
}

size_t estimateDirtyCards(const OldSpace& old) {
  constexpr size_t kSamples = 512;
  const Range extent = old.extent();
  const size_t lineCount = extent.bytes() / (kLineCards * kCardBytes);
  const size_t stride = lineCount / kSamples | 1;
  size_t dirtyCount = 0;
  for (size_t line = 0; line < lineCount; line += stride) {
    for (size_t card = line * kLineCards; card < (line + 1) * kLineCards; ++card) {
      dirtyCount +=
          atomicCard(extent.start + card * kCardBytes).load(std::memory_order_relaxed) == kDirtyCard ? 1 : 0;
    }
  }
  return dirtyCount * stride;
}

bool CardRefinement::claim(const OldSpace& old, const Stop& stop) {
  for (; claimed_ < old.extent().end; claimed_ += kRegionBytes) {
    if (stop()) return false;
    if (!hasCards(old, claimed_)) continue;
    for (uintptr_t card = claimed_; card < claimed_ + kRegionBytes; card += kCardBytes) {
      // A store that dirties it meanwhile is covered by the claim.
      if (atomicCard(card).load(std::memory_order_relaxed) == kDirtyCard)
        atomicCard(card).store(kClaimedCard, std::memory_order_relaxed);
    }
  }
  return true;
}

bool CardRefinement::scan(const CollectionContext& context, const Stop& stop) {
  context.workers.run([&](unsigned /*worker*/) {
    CardScanner scanner(context);
    while (!stop()) {
      const uintptr_t region = scanned_.fetch_add(kRegionBytes, std::memory_order_relaxed);
      if (region >= claimed_) return;
      for (uintptr_t card = region; card < region + kRegionBytes; card += kCardBytes) {
        uint8_t state = atomicCard(card).load(std::memory_order_relaxed);
        if (state != kClaimedCard) continue;
        // If the program has dirtied it again, it stays so.
        atomicCard(card).compare_exchange_strong(state, scanner.scanCard(card) ? kRefinedCard : kCleanCard,
                                                 std::memory_order_relaxed);
      }
    }
  });
  return scanned_ >= claimed_;
}

}  // namespace jkiln
