#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/base/mutex.h"

namespace jkiln {

// Numbered slots of one size that never move, for tables that many threads fill at once. A thread takes slots
// from one block of 64 until that is full, and locks only to find the next. Releasing takes no lock.
class SlotPool {
 public:
  static constexpr size_t kSlotAlignment = 64;
  // The slots lie in segments, each with twice as many as the one before.
  static constexpr uint32_t kFirstSegmentSlots = 65536;
  // A thread's place in the pool, which it keeps for the next call.
  using Cursor = uint32_t;

  SlotPool(size_t slotBytes, LockRank rank) : slotBytes_(slotBytes), mutex_(rank) {}
  SlotPool(const SlotPool&) = delete;
  SlotPool& operator=(const SlotPool&) = delete;
  ~SlotPool();

  // The slot holds whatever was last written there.
  uint32_t take(Cursor& cursor);
  // False if it was free.
  bool release(uint32_t index);
  bool isTaken(uint32_t index) const { return (bitsOf(index / kBlockSlots) & bitOf(index)) != 0; }

  template <typename T>
  T* at(uint32_t index) const {
    // Most pools never outgrow their first segment, and a lock waits for this address.
    if (index < kFirstSegmentSlots) [[likely]]
      return reinterpret_cast<T*>(segments_[0].slots + index * slotBytes_);
    const unsigned segment = segmentOf(index);
    return reinterpret_cast<T*>(segments_[segment].slots + (index - firstIndexOf(segment)) * slotBytes_);
  }
  // Nothing for any other address.
  std::optional<uint32_t> indexOf(const void* slot) const;

  // Threads may visit different parts at once. No slot may be taken meanwhile.
  size_t partCount() const { return (blockCount_ + kPartBlocks - 1) / kPartBlocks; }
  template <typename Visit>
  void forEachTaken(size_t part, Visit visit) const {
    const uint32_t end = std::min<uint32_t>((part + 1) * kPartBlocks, blockCount_);
    for (uint32_t block = part * kPartBlocks; block < end; ++block) {
      for (uint64_t bits = bitsOf(block); bits != 0; bits &= bits - 1) {
        visit(block * kBlockSlots + std::countr_zero(bits));
      }
    }
  }

 private:
  static constexpr uint32_t kBlockSlots = 64;
  static constexpr uint32_t kPartBlocks = 64;
  static constexpr unsigned kMostSegments = 14;  // An index fits in a status word's 30 bits.

  // Threads that work in neighbouring blocks share no cache line.
  struct alignas(64) Block {
    std::atomic<uint64_t> takenBits;
  };
  struct Segment {
    std::byte* slots = nullptr;
    Block* blocks = nullptr;
  };

  static unsigned segmentOf(uint32_t index) { return std::bit_width(index / kFirstSegmentSlots + 1) - 1; }
  static uint32_t firstIndexOf(unsigned segment) { return ((1U << segment) - 1) * kFirstSegmentSlots; }
  static uint64_t bitOf(uint32_t index) { return uint64_t{1} << index % kBlockSlots; }

  std::atomic<uint64_t>& bitsOf(uint32_t block) const {
    const unsigned segment = segmentOf(block * kBlockSlots);
    return segments_[segment].blocks[block - firstIndexOf(segment) / kBlockSlots].takenBits;
  }

  uint32_t findBlockWithRoom();
  uint32_t addBlock() REQUIRES(mutex_);

  const size_t slotBytes_;
  std::array<Segment, kMostSegments> segments_{};  // One is in place before `blockCount_` reaches it.
  std::atomic<uint32_t> blockCount_ = 0;

  Mutex mutex_;
  // The search goes round the blocks. After a lap that found few with room, it adds new ones for a while.
  uint32_t nextBlock_ GUARDED_BY(mutex_) = 0;
  uint32_t foundInLap_ GUARDED_BY(mutex_) = 0;
  uint32_t blocksToAdd_ GUARDED_BY(mutex_) = 256;  // So that as many threads each start with their own.
};

}  // namespace jkiln
