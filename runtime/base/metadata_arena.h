#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/mutex.h"

namespace jkiln {

// The 32-bit address of something in a MetadataArena. Machine code holds these as immediates.
template <typename T>
class LowPointer {
 public:
  LowPointer() = default;
  LowPointer(T* pointer) : address_(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer))) {}
  static LowPointer fromAddress(uint32_t address) { return reinterpret_cast<T*>(uintptr_t{address}); }

  uint32_t address() const { return address_; }
  T* get() const { return reinterpret_cast<T*>(uintptr_t{address_}); }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }

 private:
  uint32_t address_ = 0;
};

// Memory for metadata: zeroed, below 2 GiB, and freed only as a whole. Any thread may allocate, in any state.
class MetadataArena {
 public:
  MetadataArena() = default;
  MetadataArena(const MetadataArena&) = delete;
  MetadataArena& operator=(const MetadataArena&) = delete;
  ~MetadataArena();

  void* allocate(size_t bytes, size_t alignment = alignof(uint64_t));

  template <typename T, typename... Args>
  T* create(Args&&... arguments) {
    return new (allocate(sizeof(T), alignof(T))) T(std::forward<Args>(arguments)...);
  }

  // No constructor runs.
  template <typename T>
  std::span<T> allocateArray(size_t count) {
    return {static_cast<T*>(allocate(count * sizeof(T), alignof(T))), count};
  }

  // What is allocated next lies together, up to so much. It is a power of two.
  void reserve(size_t bytes);

  // The copy is followed by a zero byte.
  std::string_view copy(std::string_view text);

  // What it has taken for itself, used or not.
  size_t heldBytes();
  // Over all arenas.
  static size_t totalBytes();
  // Whether there is now a free piece of this size. An allocation that finds none ends the process.
  static bool canAllocate(size_t bytes);

 private:
  friend class TentativeArena;

  struct Stretch {
    uintptr_t top = 0;
    uintptr_t end = 0;

    size_t bytes() const { return end - top; }
  };

  uintptr_t addChunk(size_t bytes) REQUIRES(mutex_);
  void addSpare(Stretch stretch) REQUIRES(mutex_);
  Stretch takeSpare() REQUIRES(mutex_);

  Mutex mutex_{LockRank::Arena};
  std::vector<std::span<std::byte>> chunks_ GUARDED_BY(mutex_);
  Stretch current_ GUARDED_BY(mutex_);
  std::vector<Stretch> spares_ GUARDED_BY(mutex_);
  size_t reservedBytes_ GUARDED_BY(mutex_) = 0;
};

// For what may yet be given up, such as a class that is being defined. It fills the free end of its owner's
// chunk, and gives everything back unless it is kept.
class TentativeArena : public MetadataArena {
 public:
  explicit TentativeArena(MetadataArena& owner);
  ~TentativeArena();

  // What it holds is the owner's from now on. Nothing more may be allocated here.
  void keep();

 private:
  MetadataArena& owner_;
  Stretch borrowed_;
};

}  // namespace jkiln
