#include "runtime/heap/reservation.h"

#include <sys/mman.h>

#include <cerrno>

#include "runtime/support/arena.h"
#include "runtime/support/check.h"
#include "runtime/support/os.h"

namespace jkiln {

Reservation::~Reservation() {
  if (start_ != 0) munmap(as<void>(), bytes_);
}

Reservation Reservation::anywhere(size_t bytes) {
  // So that all of it can be released: qemu silently keeps a range that ends inside a page.
  constexpr size_t kLargestPageBytes = size_t{64} << 10;
  bytes = alignUp(bytes, kLargestPageBytes);
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? Reservation() : Reservation(reinterpret_cast<uintptr_t>(start), bytes);
}

Reservation Reservation::between(uintptr_t lowest, uintptr_t limit, size_t bytes) {
  constexpr size_t kStepBytes = 16 * kHugePageBytes;
  for (uintptr_t start = lowest; start + bytes <= limit; start += kStepBytes) {
    if (os::reserveAt(start, bytes)) return {start, bytes};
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
