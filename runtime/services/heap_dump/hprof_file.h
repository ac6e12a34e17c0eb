#pragma once

#include <zlib.h>

#include <bit>
#include <concepts>
#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "classfile/descriptor.h"

namespace jkiln {

// The records of HPROF 1.0.2. It holds a bounded number of bytes, whatever is written.
class HprofFile {
 public:
  enum class Tag : uint8_t {
    Text = 0x01,
    LoadClass = 0x02,
    Frame = 0x04,
    Trace = 0x05,
    Segment = 0x1C,
    End = 0x2C,
  };
  // Of the entries of a Segment.
  enum class Entry : uint8_t {
    GlobalRoot = 0x01,
    FrameRoot = 0x03,
    ClassRoot = 0x05,
    ThreadRoot = 0x08,
    Class = 0x20,
    Instance = 0x21,
    ReferenceArray = 0x22,
    PrimitiveArray = 0x23,
    OtherRoot = 0xFF,
  };

  using Id = uint64_t;

  static uint8_t codeOf(classfile::Type type);
  static size_t bytesOf(classfile::Type type);

  // Takes over the descriptor. A level of 0 does not compress.
  HprofFile(int file, int gzipLevel);
  HprofFile(const HprofFile&) = delete;
  HprofFile& operator=(const HprofFile&) = delete;
  ~HprofFile() { std::ignore = finish(); }

  // After either, the caller puts exactly so many bytes.
  void beginRecord(Tag tag, uint32_t bytes);
  void beginEntry(Entry entry, uint32_t bytes);

  template <std::unsigned_integral... T>
  void put(T... values) {
    (putOne(std::byteswap(values)), ...);
  }
  void putText(std::string_view text) { buffer_ += text; }
  // Of an array, in the machine's byte order.
  void putElements(const uint8_t* elements, size_t count, size_t elementBytes);
  // Between the parts of an entry that may be very long.
  void drainIfFull();

  // The error is the cause of the first failure.
  std::expected<void, std::string> finish();

 private:
  template <typename T>
  void putOne(T bytes) {
    buffer_.append(reinterpret_cast<const char*>(&bytes), sizeof bytes);
  }
  void closeSegment();
  void drain();

  gzFile_s* stream_;
  int error_ = 0;
  std::string buffer_;
  // Where the length of the segment that is being filled will go.
  std::optional<size_t> segmentLengthOffset_;
};

}  // namespace jkiln
