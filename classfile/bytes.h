#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace jkiln::classfile {

using Bytes = std::span<const uint8_t>;

template <typename T>
T loadLittleEndian(const uint8_t* at) {
  static_assert(std::endian::native == std::endian::little);
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <typename T>
T loadBigEndian(const uint8_t* at) {
  return std::byteswap(loadLittleEndian<T>(at));
}

inline uint16_t loadU2(const uint8_t* at) { return loadBigEndian<uint16_t>(at); }
inline uint32_t loadU4(const uint8_t* at) { return loadBigEndian<uint32_t>(at); }
inline int16_t loadS2(const uint8_t* at) { return loadBigEndian<int16_t>(at); }
inline int32_t loadS4(const uint8_t* at) { return loadBigEndian<int32_t>(at); }

inline std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes asBytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Reads big-endian values. Past the end it yields zeros and remembers that, so a caller checks once a
// structure.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  uint8_t u1() { return read<uint8_t>(); }
  uint16_t u2() { return read<uint16_t>(); }
  uint32_t u4() { return read<uint32_t>(); }

  Bytes take(size_t count) {
    if (count > remaining()) [[unlikely]] {
      truncated_ = true;
      next_ = end_;
      return {};
    }
    next_ += count;
    return {next_ - count, count};
  }
  void skip(size_t count) { take(count); }

  const uint8_t* position() const { return next_; }
  size_t remaining() const { return static_cast<size_t>(end_ - next_); }
  bool truncated() const { return truncated_; }
  bool consumedExactly() const { return !truncated_ && next_ == end_; }

 private:
  template <typename T>
  T read() {
    const Bytes bytes = take(sizeof(T));
    return bytes.empty() ? T{0} : loadBigEndian<T>(bytes.data());
  }

  const uint8_t* next_;
  const uint8_t* end_;
  bool truncated_ = false;
};

}  // namespace jkiln::classfile
