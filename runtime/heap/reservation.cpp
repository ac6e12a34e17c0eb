#include "runtime/heap/reservation.h"

#include <sys/mman.h>

#include <cerrno>

#include "runtime/support/check.h"

namespace jkiln {
namespace {

void* map(uintptr_t address, size_t bytes, int extraFlags) {
  return mmap(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | extraFlags, -1, 0);
}

}  // namespace

Reservation::~Reservation() {
  if (start_ != 0) munmap(as<void>(), bytes_);
}

Reservation Reservation::anywhere(size_t bytes) {
  void* start = map(0, bytes, 0);
  return start == MAP_FAILED ? Reservation() : Reservation(reinterpret_cast<uintptr_t>(start), bytes);
}

Reservation Reservation::between(uintptr_t lowest, uintptr_t limit, size_t bytes) {
  constexpr size_t kStepBytes = 16 * kHugePageBytes;
  for (uintptr_t start = lowest; start + bytes <= limit; start += kStepBytes) {
    if (map(start, bytes, MAP_FIXED_NOREPLACE) != MAP_FAILED) return {start, bytes};
    if (errno != EEXIST) break;
  }
  return {};
}

// Only advice: a kernel without huge pages refuses it.
void Reservation::preferHugePages() const { madvise(as<void>(), bytes_, MADV_HUGEPAGE); }

void releasePages(uintptr_t start, uintptr_t end) {
  if (start < end) JKILN_CHECK(madvise(reinterpret_cast<void*>(start), end - start, MADV_DONTNEED) == 0);
}

}  // namespace jkiln
