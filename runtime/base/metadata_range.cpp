#include "runtime/base/metadata_range.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#if __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#endif

namespace jkiln {
MetadataRange& MetadataRange::instance() {
  // Never destroyed: other threads still run Java code while the process exits.
  static auto* const range = new MetadataRange;
  return *range;
}

bool MetadataRange::reserveBlock(int order) {
  const size_t bytes = size_t{1} << order;
  for (uintptr_t end = kUsualEnd / bytes * bytes; end > bytes; end -= bytes) {
    if (reserveAt(end - bytes, bytes)) {
      madvise(reinterpret_cast<void*>(end - bytes), bytes, MADV_HUGEPAGE);  // Every call reads a Method.
#if __has_feature(address_sanitizer)
      __lsan_register_root_region(reinterpret_cast<void*>(end - bytes), bytes);  // It points to malloc's.
#endif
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

bool MetadataRange::useImageBlock() {
  const MutexLock lock(mutex_);
  // AddressSanitizer's shadow starts just below the end of the block, which no image reaches.
  if (highestEnd_ != 0 || !reserveAt(kUsualEnd, kBlockBytes - kHugePageBytes)) return false;
  free_[kBlockOrder] = {kUsualEnd};
  return true;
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
