#include "runtime/support/arena.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/support/check.h"
#include "runtime/support/metadata_range.h"
#include "runtime/support/options.h"

namespace jkiln {
namespace {

// A hidden class has an arena of its own, so chunks start small.
constexpr size_t kSmallestChunkBytes = 2 * kKiB;
constexpr size_t kLargestUsualChunkBytes = 256 * kKiB;
constexpr size_t kSmallestSpareBytes = 256;

}  // namespace

Arena::~Arena() {
  for (const std::span chunk : chunks_) {
    MetadataRange::instance().giveBack(chunk.data(), chunk.size());
  }
}

uintptr_t Arena::addChunk(size_t bytes) {
  void* chunk = MetadataRange::instance().take(bytes);
  if (chunk == nullptr) exitForWantOfMemory("the metadata of classes");
  chunks_.emplace_back(static_cast<std::byte*>(chunk), bytes);
  reservedBytes_ += bytes;
  return reinterpret_cast<uintptr_t>(chunk);
}

void Arena::addSpare(Stretch stretch) {
  if (current_.bytes() == 0) {
    current_ = stretch;
  } else if (stretch.bytes() >= kSmallestSpareBytes) {
    spares_.push_back(stretch);
  }
}

// Empty if there is none.
Arena::Stretch Arena::takeSpare() {
  if (spares_.empty()) return {};
  const Stretch spare = spares_.back();
  spares_.pop_back();
  return spare;
}

void* Arena::allocate(size_t bytes, size_t alignment) {
  const std::scoped_lock lock(mutex_);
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

std::string_view Arena::copy(std::string_view text) {
  auto* characters = static_cast<char*>(allocate(text.size() + 1, 1));
  std::ranges::copy(text, characters);
  return {characters, text.size()};
}

bool Arena::canAllocate(size_t bytes) { return MetadataRange::instance().hasRoomFor(std::bit_ceil(bytes)); }

size_t Arena::totalBytes() { return MetadataRange::instance().usedBytes(); }

TentativeArena::TentativeArena(Arena& owner) : owner_(owner) {
  const std::scoped_lock lock(owner.mutex_);
  current_ = borrowed_ = std::exchange(owner.current_, owner.takeSpare());
  reservedBytes_ = owner.reservedBytes_;  // So that its chunks have the owner's size.
}

TentativeArena::~TentativeArena() {
  if (borrowed_.bytes() == 0) return;
  const uintptr_t usedEnd = current_.end == borrowed_.end ? current_.top : borrowed_.end;
  std::memset(reinterpret_cast<void*>(borrowed_.top), 0, usedEnd - borrowed_.top);
  const std::scoped_lock lock(owner_.mutex_);
  owner_.addSpare(borrowed_);
}

void TentativeArena::keep() {
  const std::scoped_lock lock(owner_.mutex_);
  for (const std::span chunk : std::exchange(chunks_, {})) {
    owner_.chunks_.push_back(chunk);
    owner_.reservedBytes_ += chunk.size();
  }
  owner_.addSpare(std::exchange(current_, {}));
  borrowed_ = {};
}

}  // namespace jkiln
