#include "runtime/heap/spaces.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/alignment.h"
#include "runtime/base/options.h"
#include "runtime/heap/object_walk.h"
#include "runtime/model/class_space.h"

namespace jkiln {
namespace {

constexpr uintptr_t kLowestAddress = 64 * kMiB;
constexpr uintptr_t kLowLimit = 2 * kGiB;
constexpr uintptr_t kNarrowLimit = (uintptr_t{1} << 32) << kReferenceShift;

// The heap grows only while the system would grant this much more, which the VM needs to report a full one.
constexpr size_t kHeadroomBytes = 32 * kMiB;
// From this size on, an array is zeroed by the system as it is used, and not while a safepoint waits.
constexpr size_t kLazilyZeroedBytes = 64 * kMiB;
// The copy loop reads a little beyond the last object.
constexpr size_t kOverrunBytes = kCardBytes;

// A young collection leaves gaps at the ends of its buffers.
size_t withGaps(size_t copiedBytes) {
  return copiedBytes + copiedBytes / 8 + kMostCollectorWorkers * 64 * kKiB;
}

Reservation reserveHeap(size_t bytes) {
  if (Reservation above = Reservation::between(kLowLimit, kNarrowLimit, bytes)) return above;
  // AddressSanitizer's shadow leaves only the lowest addresses.
  return Reservation::between(kLowestAddress, kLowLimit, bytes);
}

}  // namespace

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
  if (start == 0) return 0;
  const uintptr_t firstPage = alignUp(start, kHugePageBytes);
  const uintptr_t lastPage = alignUp(start + bytes, kHugePageBytes) - kHugePageBytes;
  if (bytes >= kLazilyZeroedBytes && residentBytes_ == 0 && releasePages(firstPage, lastPage)) {
    zero(start, firstPage - start);
    zero(lastPage, start + bytes - lastPage);
  } else {
    zero(start, bytes);
  }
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
  if (kept >= untouched_ || residentBytes_ != 0) return;
  if (releasePages(kept, alignUp(untouched_, kHugePageBytes))) untouched_ = kept;
}

void Space::keepResident(size_t bytes) {
  for (const size_t pageBytes = getpagesize(); residentBytes_ < bytes; residentBytes_ += pageBytes) {
    auto* byte = reinterpret_cast<volatile char*>(base_ + residentBytes_);
    *byte = *byte;
  }
}

std::unique_ptr<Spaces> Spaces::reserve(size_t maxHeapBytes, size_t maxEdenBytes) {
  const size_t edenBytes = alignUp(maxEdenBytes, kHugePageBytes);
  const size_t survivorBytes = alignUp(maxEdenBytes / 4, kHugePageBytes);
  const size_t youngBytes = edenBytes + survivorBytes;
  const size_t oldBytes =
      alignUp(maxHeapBytes + withGaps(youngBytes) - youngBytes + 16 * kMiB, kHugePageBytes);

  auto spaces = std::make_unique<Spaces>();
  spaces->heap_ = reserveHeap(oldBytes + edenBytes + 2 * survivorBytes + kHugePageBytes);
  if (!spaces->heap_) return nullptr;
  spaces->heap_.preferHugePages();

  // Tables are indexed from address zero. The part below the heap is never touched.
  const size_t cardCount = spaces->heap_.end() >> kCardShift;
  spaces->cards_ = Reservation::between(kLowestAddress, kLowLimit, cardCount);
  spaces->firstObjects_ = Reservation::anywhere(cardCount * sizeof(Narrow));
  spaces->markBits_ = Reservation::anywhere(cardCount * sizeof(uint64_t));
  spaces->destinations_ = Reservation::anywhere(cardCount * sizeof(Narrow));
  spaces->headroom_ = Reservation::anywhere(kHeadroomBytes);
  if (!spaces->cards_ || !spaces->firstObjects_ || !spaces->markBits_ || !spaces->destinations_ ||
      !spaces->headroom_)
    return nullptr;
  cardTableBias = spaces->cards_.start();

  const uintptr_t young = spaces->start() + oldBytes;
  spaces->old.place(spaces->start(), oldBytes);
  spaces->survivors_[0].place(young, survivorBytes);
  spaces->eden.place(young + survivorBytes, edenBytes);
  spaces->survivors_[1].place(young + survivorBytes + edenBytes, survivorBytes);
  return spaces;
}

bool Spaces::commit(size_t oldBytes, size_t edenBytes) {
  const size_t promotedBytes = withGaps(edenBytes + survivors().usedBytes());
  return commit(eden, edenBytes) && commit(survivors_[0], edenBytes / 4) &&
         commit(survivors_[1], edenBytes / 4) &&
         commit(old, std::max(oldBytes, old.usedBytes()) + promotedBytes);
}

bool Spaces::commit(Space& space, size_t bytes) {
  bytes = alignUp(std::min(bytes, space.reservedBytes()) + kOverrunBytes, kHugePageBytes);
  if (bytes <= space.committedBytes_) return true;
  const auto commitRows = [&](Reservation& table, size_t rowBytes) {
    return table.commit((space.base() >> kCardShift) * rowBytes, (bytes >> kCardShift) * rowBytes);
  };
  const bool isCommitted = mprotect(headroom_.as<void>(), kHeadroomBytes, PROT_READ | PROT_WRITE) == 0 &&
                           heap_.commit(space.base() - start(), bytes) &&
                           commitRows(cards_, sizeof(uint8_t)) && commitRows(firstObjects_, sizeof(Narrow)) &&
                           commitRows(markBits_, sizeof(uint64_t)) &&
                           commitRows(destinations_, sizeof(Narrow));
  mprotect(headroom_.as<void>(), kHeadroomBytes, PROT_NONE);
  if (isCommitted) space.committedBytes_ = bytes;
  return isCommitted;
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
  for (const Space* space : {&old, &eden, &survivors_.front(), &survivors_.back()}) {
    const size_t firstRow = space->base() >> kCardShift;
    const size_t endRow = (space->base() + space->committedBytes_) >> kCardShift;
    const auto clearRows = [&](const Reservation& table, size_t rowBytes) {
      clearPages(table.start() + firstRow * rowBytes / kLargestPageBytes * kLargestPageBytes,
                 table.start() + alignUp(endRow * rowBytes, kLargestPageBytes));
    };
    clearRows(markBits_, sizeof(uint64_t));
    clearRows(destinations_, sizeof(Narrow));
  }
}

}  // namespace jkiln
