#include "runtime/base/metadata_range.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include "runtime/base/options.h"

namespace jkiln {
namespace {

constexpr int kBlockOrder = 26;
constexpr size_t kBlockBytes = size_t{1} << kBlockOrder;
// A block's worth is left at each end: for a host's own image, and so that an address plus an offset still
// fits.
constexpr uintptr_t kHighestEnd = 2 * kGiB - kBlockBytes;
constexpr size_t kSmallPagedBytes = 4 * kMiB;

}  // namespace

MetadataRange& MetadataRange::instance() {
  // Never destroyed: other threads still run Java code while the process exits.
  static auto* const range = new MetadataRange;
  return *range;
}

bool MetadataRange::reserveBlock(int order) {
  const size_t bytes = size_t{1} << order;
  for (uintptr_t end = kHighestEnd / bytes * bytes; end > bytes; end -= bytes) {
    if (reserveAt(end - bytes, bytes)) {
      madvise(reinterpret_cast<void*>(end - bytes), bytes, MADV_HUGEPAGE);  // Every call reads a Method.
      free_[order].insert(end - bytes);
      return true;
    }
    if (errno != EEXIST) break;
  }
  return false;
}

void MetadataRange::reserveAhead(size_t bytes) {
  const MutexLock lock(mutex_);
  while (bytes >= kBlockBytes && reserveBlock(kBlockOrder)) {
    bytes -= kBlockBytes;
  }
}

bool MetadataRange::startAt(uintptr_t address) {
  const MutexLock lock(mutex_);
  std::set<uint32_t>& blocks = free_[kBlockOrder];
  if (!isUntouched_ || address % kBlockBytes != 0 || !reserveAt(address, kBlockBytes)) return false;
  blocks.insert(address);
  return *blocks.begin() == address;
}

int MetadataRange::orderWithRoom(int order) {
  for (int larger = order; larger < kAddressBits; ++larger) {
    if (!free_[larger].empty()) return larger;
  }
  order = std::max(order, kBlockOrder);
  return order < kAddressBits && reserveBlock(order) ? order : kAddressBits;
}

void* MetadataRange::take(size_t bytes) {
  const MutexLock lock(mutex_);
  const int order = std::countr_zero(bytes);
  int found = orderWithRoom(order);
  if (found == kAddressBits) return nullptr;
  const uint32_t address = *free_[found].begin();
  void* chunk = reinterpret_cast<void*>(uintptr_t{address});
  // A small program stays within these.
  if (std::exchange(isUntouched_, false)) madvise(chunk, kSmallPagedBytes, MADV_NOHUGEPAGE);
  if (!commits_.commit(address, bytes)) return nullptr;
  free_[found].erase(address);
  while (--found >= order) {
    free_[found].insert(address + (1U << found));
  }
  usedBytes_ += bytes;
  highestEnd_ = std::max<uintptr_t>(highestEnd_, address + bytes);
  return chunk;
}

void MetadataRange::giveBack(void* chunk, size_t bytes) {
  auto address = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(chunk));
  if (bytes >= kLargestPageBytes) {
    clearPages(address, address + bytes);
  } else {
    std::memset(chunk, 0, bytes);
  }
  const MutexLock lock(mutex_);
  usedBytes_ -= bytes;
  int order = std::countr_zero(bytes);
  for (; free_[order].erase(address ^ (1U << order)) != 0; ++order) {
    address &= ~(1U << order);
  }
  free_[order].insert(address);
}

bool MetadataRange::hasRoomFor(size_t bytes) {
  const MutexLock lock(mutex_);
  return orderWithRoom(std::countr_zero(bytes)) < kAddressBits;
}

}  // namespace jkiln
