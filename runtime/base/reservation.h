#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// Addresses are reserved far ahead of their use, and with no access. So they count against no limit on data
// or on committed memory, and mlockall leaves them alone.
namespace jkiln {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;
inline constexpr size_t kLargestPageBytes = size_t{64} << 10;

// Opens reserved addresses to access, a granule at a time and for good. It is not thread-safe.
class CommitMap {
 public:
  static constexpr size_t kUsualGranuleBytes = 4 * kLargestPageBytes;

  CommitMap() = default;
  CommitMap(uintptr_t start, size_t bytes, size_t granuleBytes = kUsualGranuleBytes,
            int protection = PROT_READ | PROT_WRITE);

  // False if the system refuses. What is new reads as zero, and takes memory only once it is written.
  [[nodiscard]] bool commit(uintptr_t start, size_t bytes);

 private:
  uintptr_t start_ = 0;
  size_t bytes_ = 0;
  size_t granuleBytes_ = 1;
  int protection_ = PROT_NONE;
  std::vector<bool> isCommitted_;
};

// A range of addresses that nothing else will take.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(start_, other.start_);
    std::swap(bytes_, other.bytes_);
    std::swap(commits_, other.commits_);
    return *this;
  }
  ~Reservation();

  // Each is empty if the system refuses. The second gives the lowest free range within [lowest, limit).
  static Reservation anywhere(size_t bytes);
  static Reservation between(uintptr_t lowest, uintptr_t limit, size_t bytes);

  explicit operator bool() const { return start_ != 0; }
  uintptr_t start() const { return start_; }
  uintptr_t end() const { return start_ + bytes_; }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(start_);
  }

  // Before anything is committed.
  void preferHugePages();
  // As CommitMap::commit.
  [[nodiscard]] bool commit(size_t offset, size_t bytes) { return commits_.commit(start_ + offset, bytes); }

 private:
  Reservation(uintptr_t start, size_t bytes) : start_(start), bytes_(bytes), commits_(start, bytes) {}

  uintptr_t start_ = 0;
  size_t bytes_ = 0;
  CommitMap commits_;
};

// Reserves just those addresses, for good. Returns false, with errno set; EEXIST if some of them are taken.
bool reserveAt(uintptr_t address, size_t bytes);

// Returns committed pages to the system, so that they read as zero. False if they are locked in memory.
[[nodiscard]] bool releasePages(uintptr_t start, uintptr_t end);
// Makes committed pages resident. Others may be using them.
void touchPages(uintptr_t start, uintptr_t end);
// Makes whole pages zero, without memory if that can be.
void clearPages(uintptr_t start, uintptr_t end);

}  // namespace jkiln
