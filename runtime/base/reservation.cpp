#include "runtime/base/reservation.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "runtime/base/alignment.h"
#include "runtime/base/metadata_arena.h"

namespace jkiln {
namespace {

constexpr int kReservingFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

}  // namespace

CommitMap::CommitMap(uintptr_t start, size_t bytes, size_t granuleBytes, int protection)
    : start_(start),
      bytes_(bytes),
      granuleBytes_(granuleBytes),
      protection_(protection),
      isCommitted_(alignUp(bytes, granuleBytes) / granuleBytes) {}

bool CommitMap::commit(uintptr_t start, size_t bytes) {
  const size_t endOffset = std::min(alignUp(start - start_ + bytes, granuleBytes_), bytes_);
  const auto last = isCommitted_.begin() + alignUp(endOffset, granuleBytes_) / granuleBytes_;
  const auto first = std::find(isCommitted_.begin() + (start - start_) / granuleBytes_, last, false);
  if (first == last) return true;
  const size_t offset = (first - isCommitted_.begin()) * granuleBytes_;
  if (mprotect(reinterpret_cast<void*>(start_ + offset), endOffset - offset, protection_) != 0) return false;
  std::fill(first, last, true);
  return true;
}

Reservation::~Reservation() {
  if (start_ != 0) munmap(as<void>(), bytes_);
}

Reservation Reservation::anywhere(size_t bytes) {
  // So that all of it can be released: qemu silently keeps a range that ends inside a page.
  bytes = alignUp(bytes, kLargestPageBytes);
  void* start = mmap(nullptr, bytes, PROT_NONE, kReservingFlags, -1, 0);
  return start == MAP_FAILED ? Reservation() : Reservation(reinterpret_cast<uintptr_t>(start), bytes);
}

Reservation Reservation::between(uintptr_t lowest, uintptr_t limit, size_t bytes) {
  constexpr size_t kStepBytes = 16 * kHugePageBytes;
  bytes = alignUp(bytes, kLargestPageBytes);
  for (uintptr_t start = lowest; start + bytes <= limit; start += kStepBytes) {
    if (reserveAt(start, bytes)) return {start, bytes};
    if (errno != EEXIST) break;
  }
  return {};
}

void Reservation::preferHugePages() {
  commits_ = CommitMap(start_, bytes_, kHugePageBytes);
  madvise(as<void>(), bytes_, MADV_HUGEPAGE);  // Only advice: a kernel without huge pages refuses it.
}

bool reserveAt(uintptr_t address, size_t bytes) {
  void* wanted = reinterpret_cast<void*>(address);
  void* start = mmap(wanted, bytes, PROT_NONE, kReservingFlags | MAP_FIXED_NOREPLACE, -1, 0);
  if (start != wanted && start != MAP_FAILED) {
    // Linux before 4.17, and qemu, take the address as a hint.
    munmap(start, bytes);
    errno = EEXIST;
  }
  return start == wanted;
}

bool releasePages(uintptr_t start, uintptr_t end) {
  return madvise(reinterpret_cast<void*>(start), end - start, MADV_DONTNEED) == 0;
}

void clearPages(uintptr_t start, uintptr_t end) {
  if (!releasePages(start, end)) std::memset(reinterpret_cast<void*>(start), 0, end - start);
}

void touchPages(uintptr_t start, uintptr_t end) {
  for (const size_t pageBytes = getpagesize(); start < end; start = alignUp(start + 1, pageBytes)) {
    char untouched = 0;
    reinterpret_cast<volatile std::atomic<char>*>(start)->compare_exchange_strong(untouched, 0);
  }
}

}  // namespace jkiln
