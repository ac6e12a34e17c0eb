#include "runtime/base/metadata_arena.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/alignment.h"
#include "runtime/base/check.h"
#include "runtime/base/metadata_range.h"
#include "runtime/base/options.h"

namespace jkiln {
namespace {

// A hidden class has an arena of its own, so chunks start small.
constexpr size_t kSmallestChunkBytes = 2 * kKiB;
constexpr size_t kLargestUsualChunkBytes = 256 * kKiB;
constexpr size_t kSmallestSpareBytes = 256;

}  // namespace

MetadataArena::~MetadataArena() {
  for (const std::span chunk : chunks_) {
    MetadataRange::instance().giveBack(chunk.data(), chunk.size());
  }
}

uintptr_t MetadataArena::addChunk(size_t bytes) {
  void* chunk = MetadataRange::instance().take(bytes);
  if (chunk == nullptr) exitForWantOfMemory("the metadata of classes");
  chunks_.emplace_back(static_cast<std::byte*>(chunk), bytes);
  reservedBytes_ += bytes;
  return reinterpret_cast<uintptr_t>(chunk);
}

void MetadataArena::addSpare(Stretch stretch) {
  if (current_.bytes() == 0) {
    current_ = stretch;
  } else if (stretch.bytes() >= kSmallestSpareBytes) {
    spares_.push_back(stretch);
  }
}

// Empty if there is none.
MetadataArena::Stretch MetadataArena::takeSpare() {
  if (spares_.empty()) return {};
  const Stretch spare = spares_.back();
  spares_.pop_back();
  return spare;
}

void* MetadataArena::allocate(size_t bytes, size_t alignment) {
  const MutexLock lock(mutex_);
  while (alignUp(current_.top, alignment) + bytes >= current_.end) {
    const size_t usual =
        std::clamp(std::bit_floor(reservedBytes_ / 2), kSmallestChunkBytes, kLargestUsualChunkBytes);
    // A large request gets a chunk to itself, and the current one goes on filling. A chunk starts at a
    // multiple of the smallest one's size, which is more than any alignment.
    if (bytes >= usual) return reinterpret_cast<void*>(addChunk(std::bit_ceil(bytes)));
    current_ = takeSpare();
    if (current_.bytes() != 0) continue;
    current_.top = addChunk(usual);
    current_.end = current_.top + usual;
  }
  const uintptr_t start = alignUp(current_.top, alignment);
  current_.top = start + bytes;
  return reinterpret_cast<void*>(start);
}

void MetadataArena::reserve(size_t bytes) {
  const MutexLock lock(mutex_);
  current_.top = addChunk(bytes);
  current_.end = current_.top + bytes;
}

std::string_view MetadataArena::copy(std::string_view text) {
  auto* characters = static_cast<char*>(allocate(text.size() + 1, 1));
  std::ranges::copy(text, characters);
  return {characters, text.size()};
}

bool MetadataArena::canAllocate(size_t bytes) {
  return MetadataRange::instance().hasRoomFor(std::bit_ceil(bytes));
}

size_t MetadataArena::totalBytes() { return MetadataRange::instance().usedBytes(); }

TentativeArena::TentativeArena(MetadataArena& owner) : owner_(owner) {
  const MutexLock lock(owner.mutex_);
  current_ = borrowed_ = std::exchange(owner.current_, owner.takeSpare());
  reservedBytes_ = owner.reservedBytes_;  // So that its chunks have the owner's size.
}

TentativeArena::~TentativeArena() {
  if (borrowed_.bytes() == 0) return;
  const uintptr_t usedEnd = current_.end == borrowed_.end ? current_.top : borrowed_.end;
  std::memset(reinterpret_cast<void*>(borrowed_.top), 0, usedEnd - borrowed_.top);
  const MutexLock lock(owner_.mutex_);
  owner_.addSpare(borrowed_);
}

void TentativeArena::keep() {
  std::vector<std::span<std::byte>> chunks;
  Stretch rest;
  {
    const MutexLock lock(mutex_);
    chunks = std::exchange(chunks_, {});
    rest = std::exchange(current_, {});
  }
  const MutexLock lock(owner_.mutex_);
  for (const std::span chunk : chunks) {
    owner_.chunks_.push_back(chunk);
    owner_.reservedBytes_ += chunk.size();
  }
  owner_.addSpare(rest);
  borrowed_ = {};
}

size_t MetadataArena::heldBytes() {
  const MutexLock lock(mutex_);
  size_t bytes = 0;
  for (const std::span<std::byte> chunk : chunks_) {
    bytes += chunk.size();
  }
  return bytes;
}

}  // namespace jkiln
