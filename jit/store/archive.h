#pragma once

#include <array>
#include <bit>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/base/varint.h"

// Records as bytes. A record lists its members once, for writing and for reading, in a function
// `transfer(archive, record)`. Numbers are varints, and a list starts with its length.
namespace jkiln::jit {

using Blob = std::vector<uint8_t>;

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <typename T>
concept ByteList = std::same_as<T, Blob> || std::same_as<T, std::string>;

template <typename T>
concept List = !ByteList<T> && std::same_as<T, std::vector<typename T::value_type>>;

class Encoder {
 public:
  template <typename... Records>
  static Blob encode(const Records&... records) {
    Encoder encoder;
    encoder(records...);
    return std::move(encoder.bytes_);
  }

  template <typename... Members>
  void operator()(const Members&... members) {
    (put(members), ...);
  }

  // Whether the optional end of the outermost record follows.
  static bool goesOn(bool hasMore) { return hasMore; }

 private:
  template <typename T>
  void put(const T& value) {
    if constexpr (std::same_as<T, double>) {
      put(std::bit_cast<uint64_t>(value));
    } else if constexpr (std::is_signed_v<T>) {
      put(varint::foldSign(value));
    } else if constexpr (Number<T>) {
      varint::append(bytes_, static_cast<uint64_t>(value));
    } else if constexpr (ByteList<T>) {
      put(value.size());
      bytes_.insert(bytes_.end(), value.begin(), value.end());
    } else if constexpr (List<T>) {
      put(value.size());
      for (const auto& element : value) {
        put(element);
      }
    } else {
      transfer(*this, const_cast<T&>(value));
    }
  }

  Blob bytes_;
};

class Decoder {
 public:
  // Nothing unless the record takes up exactly those bytes.
  template <typename T>
  static std::optional<T> decode(std::span<const uint8_t> bytes) {
    Decoder decoder(bytes);
    std::optional<T> record(std::in_place);
    decoder(*record);
    if (decoder.hasOverrun_ || !decoder.rest_.empty()) record.reset();
    return record;
  }

  template <typename... Members>
  void operator()(Members&... members) {
    (get(members), ...);
  }

  bool goesOn(bool /*hasMore*/) const { return !rest_.empty(); }

 private:
  explicit Decoder(std::span<const uint8_t> bytes) : rest_(bytes) {}

  std::span<const uint8_t> take(size_t count) {
    const std::span<const uint8_t> taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  uint64_t number() {
    return varint::read([this]() -> uint8_t {
      hasOverrun_ |= rest_.empty();
      return rest_.empty() ? 0 : take(1).front();
    });
  }

  // Every element takes at least a byte.
  size_t length() {
    const uint64_t count = number();
    hasOverrun_ |= count > rest_.size();
    return hasOverrun_ ? 0 : count;
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::same_as<T, double>) {
      value = std::bit_cast<double>(number());
    } else if constexpr (std::is_signed_v<T>) {
      value = static_cast<T>(varint::unfoldSign(number()));
    } else if constexpr (Number<T>) {
      value = static_cast<T>(number());
    } else if constexpr (ByteList<T>) {
      const std::span<const uint8_t> content = take(length());
      const auto* start = reinterpret_cast<const T::value_type*>(content.data());
      value.assign(start, start + content.size());
    } else if constexpr (List<T>) {
      value.resize(length());
      for (auto& element : value) {
        get(element);
      }
    } else {
      transfer(*this, value);
    }
  }

  std::span<const uint8_t> rest_;
  bool hasOverrun_ = false;
};

}  // namespace jkiln::jit
