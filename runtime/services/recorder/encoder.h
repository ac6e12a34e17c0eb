#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/varint.h"

namespace jkiln::jfr {

// The bytes of the Flight Recorder's format.
class Encoder {
 public:
  // LEB128, but that a ninth byte has eight bits.
  void number(uint64_t value) {
    for (size_t count = 0; count < sizeof value && value >= varint::kMoreDigits; ++count) {
      byte(value | varint::kMoreDigits);
      value >>= varint::kDigitBits;
    }
    byte(value);
  }

  void byte(uint8_t value) { bytes_.push_back(static_cast<char>(value)); }

  template <typename Integer>
  void bigEndian(Integer value) {
    value = std::byteswap(value);
    append({reinterpret_cast<const char*>(&value), sizeof value});
  }

  void nullText() { byte(0); }
  void text(std::string_view utf8) {
    constexpr uint8_t kUtf8 = 3;
    byte(kUtf8);
    number(utf8.size());
    append(utf8);
  }

  void append(std::string_view bytes) { bytes_ += bytes; }

  // An event begins with its size, which counts its own bytes.
  void event(std::string_view content) {
    size_t sizeBytes = 1;
    while ((content.size() + sizeBytes) >> (sizeBytes * varint::kDigitBits) != 0) {
      ++sizeBytes;
    }
    number(content.size() + sizeBytes);
    append(content);
  }

  std::string_view bytes() const { return bytes_; }
  size_t size() const { return bytes_.size(); }

 private:
  std::string bytes_;
};

}  // namespace jkiln::jfr
