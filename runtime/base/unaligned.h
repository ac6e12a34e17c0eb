#pragma once

#include <cstring>

namespace jkiln {

template <typename T>
T loadUnaligned(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <typename T>
void storeUnaligned(void* address, const T& value) {
  std::memcpy(address, &value, sizeof(T));
}

}  // namespace jkiln
