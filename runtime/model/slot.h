#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include "runtime/model/handle.h"

namespace jkiln {

// One Java value of any type. In a frame a long or double lies in the first of two slots. A value of 32 bits
// lies in the low half, and the high half means nothing.
struct Slot {
  union {
    uint64_t bits;
    Object* object;
  };

  Slot() = default;
  template <std::integral T>
  Slot(T value) : bits(static_cast<uint64_t>(static_cast<int64_t>(value))) {}
  Slot(float value) : bits(std::bit_cast<uint32_t>(value)) {}
  Slot(double value) : bits(std::bit_cast<uint64_t>(value)) {}
  Slot(Object* value) : object(value) {}
  Slot(std::nullptr_t) : object(nullptr) {}
  Slot(Ref value) : object(value.get()) {}
  Slot(Handle value) : Slot(value.get()) {}
  Slot(const Local& value) : Slot(value.get()) {}

  int32_t asInt() const { return static_cast<int32_t>(bits); }
  int64_t asLong() const { return static_cast<int64_t>(bits); }
  float asFloat() const { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
  double asDouble() const { return std::bit_cast<double>(bits); }
  Ref asRef() const { return object; }
  // Only for a slot that the collector scans, such as an argument of a native method.
  Handle asHandle() const { return Handle(&object); }
};

}  // namespace jkiln
