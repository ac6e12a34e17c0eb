#pragma once

#include <atomic>
#include <span>

#include "runtime/base/reservation.h"
#include "runtime/code/compiled_method.h"

namespace jkiln {

// The owner of each granule of the code range. A row is written before its code can run, and nothing locks.
class CodeIndex {
 public:
  explicit CodeIndex(std::span<const uint8_t> range);

  // Null if `address` is not in installed code. Safe in a signal handler.
  CompiledMethod* find(const void* address) const {
    const uintptr_t offset = offsetOf(address);
    return offset < range_.size() ? owners_[offset / CompiledMethod::kGranuleBytes] : nullptr;
  }

  // False if the system has no memory for its rows.
  [[nodiscard]] bool add(CompiledMethod& code);
  // The world is stopped.
  void remove(const CompiledMethod& code);

  // False only if no code has ever been at any of its addresses.
  bool mayReuseAddresses(const CompiledMethod& code) const {
    return offsetOf(code.code.data()) < removedEnd_;
  }
  size_t rangeBytes() const { return range_.size(); }

 private:
  uintptr_t offsetOf(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(range_.data());
  }
  std::span<CompiledMethod*> rowsOf(const CompiledMethod& code) const;

  const std::span<const uint8_t> range_;
  Reservation table_;
  CompiledMethod** owners_ = nullptr;
  std::atomic<size_t> writableBytes_ = 0;  // Of the table.
  uintptr_t removedEnd_ = 0;
};

}  // namespace jkiln
