#include "runtime/heap/spaces.h"

#include <algorithm>
#include <cstring>

#include "runtime/heap/object_walk.h"
#include "runtime/support/options.h"

namespace jkiln {
namespace {

constexpr uintptr_t kLowestAddress = 64 * kMiB;
constexpr uintptr_t kLowLimit = 2 * kGiB;
constexpr uintptr_t kNarrowLimit = (uintptr_t{1} << 32) << kReferenceShift;

Reservation reserveHeap(size_t bytes) {
  if (Reservation above = Reservation::between(kLowLimit, kNarrowLimit, bytes)) return above;
  // AddressSanitizer's shadow leaves only the lowest addresses.
  return Reservation::between(kLowestAddress, kLowLimit, bytes);
}

}  // namespace

void markCards(const void* start, size_t bytes) {
  if (bytes == 0) return;
  std::fill(cardOf(addressOf(start)), cardOf(addressOf(start) + bytes - 1) + 1, kDirtyCard);
}

void Space::place(uintptr_t base, size_t reservedBytes) {
  top_ = base_ = limit_ = untouched_ = base;
  reservedBytes_ = reservedBytes;
}

uintptr_t Space::allocate(size_t bytes) {
  uintptr_t start = top();
  do {
    if (start + bytes > limit_) return 0;
  } while (!top_.compare_exchange_weak(start, start + bytes, std::memory_order_relaxed));
  return start;
}

uintptr_t Space::allocateZeroed(size_t bytes) {
  const uintptr_t start = allocate(bytes);
  if (start != 0) zero(start, bytes);
  return start;
}

void Space::zero(uintptr_t start, size_t bytes) const {
  if (start < untouched_) std::memset(reinterpret_cast<void*>(start), 0, std::min(bytes, untouched_ - start));
}

bool Space::tryGiveBack(uintptr_t start, uintptr_t end) {
  return top_.compare_exchange_strong(end, start, std::memory_order_relaxed);
}

void Space::setCapacity(size_t bytes) {
  limit_ = base_ + (std::min(bytes, reservedBytes_) & ~size_t{kObjectAlignment - 1});
}

void Space::setTop(uintptr_t top) {
  untouched_ = std::max({untouched_, this->top(), top});
  top_ = top;
}

void Space::trim(size_t keptBytes) {
  const uintptr_t kept = alignUp(std::max(top(), base_ + keptBytes), kHugePageBytes);
  if (kept >= untouched_) return;
  releasePages(kept, alignUp(untouched_, kHugePageBytes));
  untouched_ = kept;
}

std::unique_ptr<Spaces> Spaces::reserve(size_t maxHeapBytes, size_t maxEdenBytes) {
  const size_t edenBytes = alignUp(maxEdenBytes, kHugePageBytes);
  const size_t survivorBytes = alignUp(maxEdenBytes / 4, kHugePageBytes);
  // The surplus is for the gaps that a young collection leaves at the ends of its buffers.
  const size_t oldBytes = alignUp(maxHeapBytes + edenBytes / 8 + 16 * kMiB, kHugePageBytes);

  auto spaces = std::make_unique<Spaces>();
  // The copy loop reads a little beyond the last object.
  spaces->heap_ = reserveHeap(oldBytes + edenBytes + 2 * survivorBytes + kHugePageBytes);
  if (!spaces->heap_) return nullptr;
  spaces->heap_.preferHugePages();

  // Tables are indexed from address zero. The part below the heap is never touched.
  const size_t cardCount = spaces->heap_.end() >> kCardShift;
  spaces->cards_ = Reservation::between(kLowestAddress, kLowLimit, cardCount);
  spaces->firstObjects_ = Reservation::anywhere(cardCount * sizeof(Narrow));
  spaces->markBits_ = Reservation::anywhere(cardCount * sizeof(uint64_t));
  spaces->destinations_ = Reservation::anywhere(cardCount * sizeof(Narrow));
  if (!spaces->cards_ || !spaces->firstObjects_ || !spaces->markBits_ || !spaces->destinations_)
    return nullptr;
  cardTableBias = spaces->cards_.start();

  const uintptr_t young = spaces->start() + oldBytes;
  spaces->old.place(spaces->start(), oldBytes);
  spaces->survivors_[0].place(young, survivorBytes);
  spaces->eden.place(young + survivorBytes, edenBytes);
  spaces->survivors_[1].place(young + survivorBytes + edenBytes, survivorBytes);
  return spaces;
}

std::array<Space*, 3> Spaces::occupied() {
  if (occupied_ == 0) return {&old, &survivors(), &eden};
  return {&old, &eden, &survivors()};
}

void Spaces::makeGap(uintptr_t start, uintptr_t end) {
  if (start == end) return;
  headerOf(objectAt(start)) = Header::gap(end - start);
  if (start < youngStart()) recordOldObject(start, end - start);
}

void Spaces::clearScratchTables() {
  releasePages(markBits_.start(), markBits_.end());
  releasePages(destinations_.start(), destinations_.end());
}

}  // namespace jkiln
