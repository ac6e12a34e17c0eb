#include "runtime/base/slot_pool.h"

#include <memory>
#include <new>

#include "runtime/base/check.h"

namespace jkiln {
namespace {

constexpr std::align_val_t kAlignment{SlotPool::kSlotAlignment};

}  // namespace

SlotPool::~SlotPool() {
  for (const Segment& segment : segments_) {
    operator delete(segment.slots, kAlignment);
    operator delete(segment.blocks, kAlignment);
  }
}

uint32_t SlotPool::take(Cursor& cursor) {
  // A cursor is its block's number plus one. It may be left from another pool.
  if (cursor == 0 || cursor > blockCount_) cursor = findBlockWithRoom() + 1;
  while (true) {
    std::atomic<uint64_t>& bits = bitsOf(cursor - 1);
    for (uint64_t taken = bits.load(std::memory_order_relaxed); ~taken != 0;) {
      const uint32_t index = (cursor - 1) * kBlockSlots + std::countr_one(taken);
      if (bits.compare_exchange_weak(taken, taken | bitOf(index), std::memory_order_acquire)) return index;
    }
    cursor = findBlockWithRoom() + 1;
  }
}

bool SlotPool::release(uint32_t index) {
  return (bitsOf(index / kBlockSlots).fetch_and(~bitOf(index), std::memory_order_release) & bitOf(index)) !=
         0;
}

std::optional<uint32_t> SlotPool::indexOf(const void* slot) const {
  const uint32_t slotCount = blockCount_ * kBlockSlots;
  for (unsigned segment = 0; firstIndexOf(segment) < slotCount; ++segment) {
    const size_t place =
        (reinterpret_cast<uintptr_t>(slot) - reinterpret_cast<uintptr_t>(segments_[segment].slots)) /
        slotBytes_;
    if (place < std::min(firstIndexOf(segment + 1), slotCount) - firstIndexOf(segment))
      return firstIndexOf(segment) + place;
  }
  return std::nullopt;
}

uint32_t SlotPool::findBlockWithRoom() {
  constexpr int kMostTakenSlots = kBlockSlots / 2;
  const MutexLock lock(mutex_);
  while (blocksToAdd_ == 0) {
    if (nextBlock_ == blockCount_) {
      if (foundInLap_ < blockCount_ / 4) blocksToAdd_ = blockCount_ / 2;
      nextBlock_ = foundInLap_ = 0;
    } else if (std::popcount(bitsOf(nextBlock_++).load(std::memory_order_relaxed)) <= kMostTakenSlots) {
      ++foundInLap_;
      return nextBlock_ - 1;
    }
  }
  --blocksToAdd_;
  return addBlock();
}

uint32_t SlotPool::addBlock() {
  const uint32_t block = blockCount_;
  const unsigned segment = segmentOf(block * kBlockSlots);
  if (segment == kMostSegments)
    fatal("more than {} monitors or global handles are in use", block * kBlockSlots);
  if (segments_[segment].slots == nullptr) {
    // Raw memory, so that pages are touched only as blocks are added.
    const size_t slotCount = size_t{kFirstSegmentSlots} << segment;
    segments_[segment] = {
        .slots = static_cast<std::byte*>(operator new(slotCount * slotBytes_, kAlignment)),
        .blocks = static_cast<Block*>(operator new(slotCount / kBlockSlots * sizeof(Block), kAlignment))};
  }
  std::construct_at(&bitsOf(block), 0);
  blockCount_ = block + 1;
  return block;
}

}  // namespace jkiln
