#pragma once

#include <array>
#include <atomic>
#include <set>

#include "runtime/base/mutex.h"
#include "runtime/base/reservation.h"

namespace jkiln {

// The addresses below 2 GiB from which all arenas take chunks, whose sizes are powers of two. It is a buddy
// allocator, so what small classes have given back can serve a large one. It reserves blocks wherever they
// are free: a host that is not position-independent has its own heap somewhere among them.
class MetadataRange {
 public:
  static constexpr int kBlockOrder = 26;
  static constexpr size_t kBlockBytes = size_t{1} << kBlockOrder;
  // A block's worth is left at each end: for a host's own image, and for the boot image.
  static constexpr uintptr_t kUsualEnd = (uintptr_t{2} << 30) - kBlockBytes;

  static MetadataRange& instance();

  // Zeroed. Null if the system has no addresses or no memory for it.
  void* take(size_t bytes);
  void giveBack(void* chunk, size_t bytes);
  // Whether there are addresses for a chunk of this size.
  bool hasRoomFor(size_t bytes);
  // Takes addresses now that a growing host might take later. It is content with fewer.
  void reserveAhead(size_t bytes);

  // Before anything is taken: has chunks come from the boot image's block. False if that is not free.
  bool useImageBlock();

  // No chunk has ever reached beyond it.
  uintptr_t highestEnd() const { return highestEnd_; }
  size_t usedBytes() const { return usedBytes_; }

 private:
  static constexpr int kAddressBits = 31;

  // The least order, from this one up, that has a free chunk. kAddressBits if none can be had.
  int orderWithRoom(int order) REQUIRES(mutex_);
  bool reserveBlock(int order) REQUIRES(mutex_);

  Mutex mutex_{LockRank::MetadataRange};
  std::atomic<size_t> usedBytes_ = 0;
  std::atomic<uintptr_t> highestEnd_ = 0;
  CommitMap commits_ GUARDED_BY(mutex_){0, size_t{1} << kAddressBits, kHugePageBytes};
  // By the logarithm of the size. All are zeroed.
  std::array<std::set<uint32_t>, kAddressBits> free_ GUARDED_BY(mutex_);
};

}  // namespace jkiln
