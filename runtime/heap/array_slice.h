#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "runtime/heap/object.h"
#include "runtime/heap/work_stealing.h"

namespace jkiln {

// A work item that stands for part of a large array, so that many workers can share one. Any other item is an
// address, which is even.
class ArraySlice {
 public:
  static constexpr size_t kPieceBytes = 4096;

  // Offsets in the array.
  struct Piece {
    size_t start;
    size_t end;
  };

  static bool isWorthSlicing(size_t arrayBytes) { return arrayBytes > 4 * kPieceBytes; }
  static bool isSlice(uintptr_t item) { return (item & 1) != 0; }

  // All the elements of an array of that size.
  ArraySlice(const Object* array, size_t arrayBytes)
      : level_(std::bit_width((arrayBytes - kArrayDataOffset - 1) / kPieceBytes)),
        firstPiece_(0),
        array_(std::to_underlying(narrow(array))) {}
  static ArraySlice of(uintptr_t item) { return std::bit_cast<ArraySlice>(item); }
  uintptr_t asItem() const { return std::bit_cast<uintptr_t>(*this); }

  Object* array() const { return widen(static_cast<Narrow>(array_)); }

  // Returns the first piece, and pushes the rest as slices of falling sizes: the oldest, which a thief takes,
  // is half of all.
  Piece split(size_t arrayBytes, WorkDeque& work) {
    while (level_ != 0) {
      --level_;
      ArraySlice upper = *this;
      upper.firstPiece_ += uint64_t{1} << level_;
      if (upper.start() < arrayBytes) work.push(upper.asItem());
    }
    return {.start = start(), .end = std::min(start() + kPieceBytes, arrayBytes)};
  }

 private:
  size_t start() const { return kArrayDataOffset + size_t{firstPiece_} * kPieceBytes; }

  [[maybe_unused]] uint64_t tag_ : 1 = 1;
  uint64_t level_ : 5;  // It has up to two to this power pieces.
  uint64_t firstPiece_ : 26;
  uint64_t array_ : 32;
};

}  // namespace jkiln
