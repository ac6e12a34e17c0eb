#include "runtime/model/field_packer.h"

#include <bit>
#include <utility>

namespace jkiln {

uint32_t FieldPacker::place(uint32_t bytes) {
  const size_t wanted = std::countr_zero(bytes);
  for (size_t size = wanted; size < gaps_.size(); ++size) {
    const uint32_t offset = std::exchange(gaps_[size], 0);
    if (offset == 0) continue;
    for (size_t rest = wanted; rest < size; ++rest) {
      gaps_[rest] = offset + (1U << rest);
    }
    return offset;
  }
  return append(bytes, 1);
}

uint32_t FieldPacker::append(uint32_t bytes, uint32_t count) {
  while (count != 0 && end_ % bytes != 0) {
    const int size = std::countr_zero(end_);
    gaps_[size] = end_;
    end_ += 1U << size;
  }
  return std::exchange(end_, end_ + (bytes * count));
}

void FieldPacker::pad(uint32_t bytes) {
  end_ += bytes;
  gaps_ = {};
}

}  // namespace jkiln
