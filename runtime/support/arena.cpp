#include "runtime/support/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <set>

#include "runtime/support/check.h"
#include "runtime/support/options.h"
#include "runtime/support/os.h"

namespace jkiln {
namespace {

// A hidden class has an arena of its own, so chunks start small.
constexpr size_t kSmallestChunkBytes = 2 * kKiB;
constexpr size_t kLargestUsualChunkBytes = 256 * kKiB;
// One of this size or more goes back to the system. It is a whole number of pages of any size.
constexpr size_t kReleasedChunkBytes = 64 * kKiB;
constexpr size_t kRangeBytes = 1 * kGiB;
constexpr size_t kSmallPagedBytes = 4 * kMiB;

// The one reserved range from which all arenas take chunks, whose sizes are powers of two. It is a buddy
// allocator, so what small classes have given back can serve a large one.
class MetadataRange {
 public:
  MetadataRange() {
    constexpr uintptr_t kStep = 64 * kMiB;
    for (uintptr_t base = 2 * kGiB - kRangeBytes - kStep; base >= kStep; base -= kStep) {
      if (os::reserveAt(base, kRangeBytes)) {
        base_ = base;
        free_[kTopOrder].insert(0);
        // Every call reads a Method. Chunks are taken from the bottom, so a small program stays below these.
        madvise(reinterpret_cast<void*>(base + kSmallPagedBytes), kRangeBytes - kSmallPagedBytes,
                MADV_HUGEPAGE);
        return;
      }
    }
    fatal("cannot reserve {} MiB below 2 GiB for class metadata", kRangeBytes / kMiB);
  }

  void* take(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const int order = std::countr_zero(bytes);
    int found = orderWithRoom(order);
    if (found > kTopOrder) fatal("class metadata has filled its {} MiB", kRangeBytes / kMiB);
    const uint32_t offset = free_[found].extract(free_[found].begin()).value();
    while (--found >= order) {
      free_[found].insert(offset + (1U << found));
    }
    usedBytes_ += bytes;
    return reinterpret_cast<void*>(base_ + offset);
  }

  void giveBack(void* chunk, size_t bytes) {
    if (bytes < kReleasedChunkBytes || madvise(chunk, bytes, MADV_DONTNEED) != 0)
      std::memset(chunk, 0, bytes);
    const std::scoped_lock lock(mutex_);
    usedBytes_ -= bytes;
    auto offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(chunk) - base_);
    int order = std::countr_zero(bytes);
    for (; free_[order].erase(offset ^ (1U << order)) != 0; ++order) {
      offset &= ~(1U << order);
    }
    free_[order].insert(offset);
  }

  bool hasChunkOf(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    return orderWithRoom(std::countr_zero(bytes)) <= kTopOrder;
  }

  size_t usedBytes() const { return usedBytes_; }

 private:
  static constexpr int kTopOrder = std::countr_zero(kRangeBytes);

  int orderWithRoom(int order) const {
    while (order <= kTopOrder && free_[order].empty()) {
      ++order;
    }
    return order;
  }

  std::mutex mutex_;
  uintptr_t base_ = 0;
  std::atomic<size_t> usedBytes_ = 0;
  std::array<std::set<uint32_t>, kTopOrder + 1>
      free_;  // Offsets, by the logarithm of the size. All are zeroed.
};

MetadataRange& range() {
  // Never destroyed: other threads still run Java code while the process exits.
  static auto* const instance = new MetadataRange;
  return *instance;
}

}  // namespace

Arena::~Arena() {
  for (const std::span chunk : chunks_) {
    range().giveBack(chunk.data(), chunk.size());
  }
}

uintptr_t Arena::addChunk(size_t bytes) {
  chunks_.emplace_back(static_cast<std::byte*>(range().take(bytes)), bytes);
  reservedBytes_ += bytes;
  return reinterpret_cast<uintptr_t>(chunks_.back().data());
}

void* Arena::allocate(size_t bytes, size_t alignment) {
  const std::scoped_lock lock(mutex_);
  uintptr_t start = alignUp(top_, alignment);
  if (start + bytes >= end_) {
    const size_t usual =
        std::clamp(std::bit_floor(reservedBytes_ / 2), kSmallestChunkBytes, kLargestUsualChunkBytes);
    const size_t needed = std::bit_ceil(bytes);
    // A large request gets a chunk to itself, and the current one goes on filling. A chunk starts at a
    // multiple of the smallest one's size, which is more than any alignment.
    if (needed > usual) return reinterpret_cast<void*>(addChunk(needed));
    start = addChunk(usual);
    end_ = start + usual;
  }
  top_ = start + bytes;
  return reinterpret_cast<void*>(start);
}

std::string_view Arena::copy(std::string_view text) {
  auto* characters = static_cast<char*>(allocate(text.size() + 1, 1));
  std::ranges::copy(text, characters);
  return {characters, text.size()};
}

bool Arena::canAllocate(size_t bytes) { return range().hasChunkOf(std::bit_ceil(bytes)); }

size_t Arena::totalBytes() { return range().usedBytes(); }

}  // namespace jkiln
