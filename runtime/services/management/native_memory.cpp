#include "runtime/services/management/native_memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/base/options.h"
#include "runtime/base/text.h"
#include "runtime/services/management/pools.h"
#include "runtime/threads/thread_list.h"

namespace jkiln {

namespace {

// Stacks are committed a page at a time, as they are touched.
void addStack(MemoryCategory& stacks, uintptr_t start, size_t bytes) {
  const size_t pageBytes = getpagesize();
  std::vector<unsigned char> pages(bytes / pageBytes);
  stacks.reservedBytes += bytes;
  if (mincore(reinterpret_cast<void*>(start & -pageBytes), pages.size() * pageBytes, pages.data()) != 0)
    return;
  stacks.committedBytes +=
      pageBytes * std::ranges::count_if(pages, [](unsigned char page) { return (page & 1) != 0; });
}

}  // namespace

std::vector<MemoryCategory> measureNativeMemory(const ThreadListLock& list) {
  MemoryCategory stacks{"Thread"};
  for (const Thread* thread : list.threads()) {
    const ThreadControl& control = *thread->control;
    addStack(stacks, reinterpret_cast<uintptr_t>(control.mapping.data()), control.mapping.size());
    if (control.osId != 0)
      addStack(stacks, control.nativeStackEnd, control.nativeStackStart - control.nativeStackEnd);
  }
  const PoolUsages pools = poolUsages();
  const size_t metadataBytes = pools.of(Pool::Metadata).committedBytes;
  const struct mallinfo2 allocator = mallinfo2();
  return {{"Java Heap", pools.heap().maxBytes, pools.heap().committedBytes},
          {"Class", metadataBytes, metadataBytes},
          stacks,
          {"Code", pools.of(Pool::Code).maxBytes, pools.of(Pool::Code).committedBytes},
          {"Other", allocator.arena + allocator.hblkhd, allocator.uordblks + allocator.hblkhd}};
}

MemoryCategory sumOf(const std::vector<MemoryCategory>& categories) {
  MemoryCategory sum{"Total"};
  for (const MemoryCategory& category : categories) {
    sum.reservedBytes += category.reservedBytes;
    sum.committedBytes += category.committedBytes;
  }
  return sum;
}

ResidentSet residentSet() {
  const std::vector<std::string> pageCounts = split(os::readFile("/proc/self/statm").value_or(""), ' ');
  size_t pages = 0;
  if (pageCounts.size() > 1) parseNumber(pages, pageCounts[1]);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const size_t bytes = pages * getpagesize();
  return {bytes, std::max<size_t>(bytes, usage.ru_maxrss * kKiB)};
}

}  // namespace jkiln
