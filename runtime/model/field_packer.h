#pragma once

#include <array>
#include <cstdint>

namespace jkiln {

// Hands out the aligned offsets of an object's fields, and fills the gaps that alignment leaves.
class FieldPacker {
 public:
  FieldPacker() = default;
  explicit FieldPacker(uint32_t start) : end_(start) {}

  // `bytes` is 1, 2, 4 or 8.
  uint32_t place(uint32_t bytes);
  // Room for `count` adjacent fields, after all others.
  uint32_t append(uint32_t bytes, uint32_t count);
  // Leaves `bytes` unused. No later field is placed before them.
  void pad(uint32_t bytes);

  uint32_t end() const { return end_; }

 private:
  uint32_t end_ = 0;
  std::array<uint32_t, 3> gaps_{};  // The offset of a gap of 1, 2 and 4 bytes; 0 if there is none.
};

}  // namespace jkiln
