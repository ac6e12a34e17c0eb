#include "runtime/support/arena.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

#include "runtime/support/check.h"
#include "runtime/support/options.h"
#include "runtime/support/os.h"

namespace jkiln {
namespace {

// A hidden class has an arena of its own, so chunks start small.
constexpr size_t kSmallestChunkBytes = 2 * kKiB;
constexpr size_t kLargestUsualChunkBytes = 256 * kKiB;
constexpr size_t kRangeBytes = 1 * kGiB;

// The one reserved range from which all arenas take chunks, whose sizes are powers of two.
class MetadataRange {
 public:
  MetadataRange() {
    constexpr uintptr_t kStep = 64 * kMiB;
    for (uintptr_t base = 2 * kGiB - kRangeBytes - kStep; base >= kStep; base -= kStep) {
      if (os::reserveAt(base, kRangeBytes)) {
        top_ = base;
        end_ = base + kRangeBytes;
        return;
      }
    }
    fatal("cannot reserve {} MiB below 2 GiB for class metadata", kRangeBytes / kMiB);
  }

  void* take(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    usedBytes_ += bytes;
    if (std::vector<void*>& freed = freed_[std::countr_zero(bytes)]; !freed.empty()) {
      void* chunk = freed.back();
      freed.pop_back();
      return std::memset(chunk, 0, bytes);
    }
    if (end_ - top_ < bytes) fatal("class metadata has filled its {} MiB", kRangeBytes / kMiB);
    return reinterpret_cast<void*>(std::exchange(top_, top_ + bytes));
  }

  void giveBack(void* chunk, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    usedBytes_ -= bytes;
    freed_[std::countr_zero(bytes)].push_back(chunk);
  }

  size_t usedBytes() const { return usedBytes_; }

 private:
  std::mutex mutex_;
  uintptr_t top_ = 0;
  uintptr_t end_ = 0;
  std::atomic<size_t> usedBytes_ = 0;
  std::array<std::vector<void*>, 64> freed_;
};

MetadataRange& range() {
  // Never destroyed: other threads still run Java code while the process exits.
  static auto* const instance = new MetadataRange;
  return *instance;
}

}  // namespace

Arena::~Arena() {
  while (chunks_ != nullptr) {
    Chunk* chunk = std::exchange(chunks_, chunks_->previous);
    range().giveBack(chunk, chunk->bytes);
  }
}

uintptr_t Arena::addChunk(size_t bytes) {
  chunks_ = new (range().take(bytes)) Chunk{.previous = chunks_, .bytes = bytes};
  reservedBytes_ += bytes;
  return reinterpret_cast<uintptr_t>(chunks_ + 1);
}

void* Arena::allocate(size_t bytes, size_t alignment) {
  const std::scoped_lock lock(mutex_);
  uintptr_t start = alignUp(top_, alignment);
  if (start + bytes >= end_) {
    const size_t usual =
        std::clamp(std::bit_floor(reservedBytes_ / 2), kSmallestChunkBytes, kLargestUsualChunkBytes);
    const size_t needed = std::bit_ceil(bytes + alignment + sizeof(Chunk));
    // A large request gets a chunk to itself, and the current one goes on filling.
    if (needed > usual) return reinterpret_cast<void*>(alignUp(addChunk(needed), alignment));
    start = alignUp(addChunk(usual), alignment);
    end_ = reinterpret_cast<uintptr_t>(chunks_) + usual;
  }
  top_ = start + bytes;
  return reinterpret_cast<void*>(start);
}

std::string_view Arena::copy(std::string_view text) {
  auto* characters = static_cast<char*>(allocate(text.size() + 1, 1));
  std::ranges::copy(text, characters);
  return {characters, text.size()};
}

size_t Arena::totalBytes() { return range().usedBytes(); }

}  // namespace jkiln
