#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace jkiln {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

// A range of addresses that reads as zero, and takes memory only where it has been written.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(start_, other.start_);
    std::swap(bytes_, other.bytes_);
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

  void preferHugePages() const;

 private:
  Reservation(uintptr_t start, size_t bytes) : start_(start), bytes_(bytes) {}

  uintptr_t start_ = 0;
  size_t bytes_ = 0;
};

// Returns whole pages of a reservation to the system. They read as zero again.
void releasePages(uintptr_t start, uintptr_t end);

}  // namespace jkiln
