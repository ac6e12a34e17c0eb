#include "runtime/services/heap_dump/hprof_file.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "runtime/base/options.h"
#include "runtime/base/os.h"

namespace jkiln {

namespace {

using classfile::Type;

constexpr size_t kBufferBytes = kMiB;

}  // namespace

uint8_t HprofFile::codeOf(Type type) {
  // By Type.
  constexpr uint8_t kCodes[] = {0, 4, 8, 5, 9, 10, 6, 11, 7, 2};
  return kCodes[std::to_underlying(type)];
}

size_t HprofFile::bytesOf(Type type) {
  constexpr uint8_t kBytes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, sizeof(Id)};
  return kBytes[std::to_underlying(type)];
}

HprofFile::HprofFile(int file, int gzipLevel)
    : stream_(gzdopen(file, gzipLevel == 0 ? "wT" : fmt::format("w{}", gzipLevel).c_str())) {
  if (stream_ == nullptr) {
    error_ = ENOMEM;
    close(file);
  }
  putText(std::string_view("JAVA PROFILE 1.0.2\0", 19));
  put(uint32_t{sizeof(Id)}, static_cast<uint64_t>(os::wallClockMillis()));
}

void HprofFile::beginRecord(Tag tag, uint32_t bytes) {
  closeSegment();
  drainIfFull();
  put(std::to_underlying(tag), /*micros=*/uint32_t{0}, bytes);
}

// A segment begins with its length. So one is filled in memory, or else holds a single entry.
void HprofFile::beginEntry(Entry entry, uint32_t bytes) {
  if (bytes >= kBufferBytes) {
    beginRecord(Tag::Segment, bytes + 1);
  } else if (!segmentLengthOffset_ || buffer_.size() >= kBufferBytes) {
    beginRecord(Tag::Segment, 0);
    segmentLengthOffset_ = buffer_.size() - sizeof(uint32_t);
  }
  put(std::to_underlying(entry));
}

void HprofFile::closeSegment() {
  if (!segmentLengthOffset_) return;
  const size_t offset = *std::exchange(segmentLengthOffset_, std::nullopt);
  const uint32_t length = std::byteswap(static_cast<uint32_t>(buffer_.size() - offset - sizeof length));
  std::memcpy(&buffer_[offset], &length, sizeof length);
}

void HprofFile::putElements(const uint8_t* elements, size_t count, size_t elementBytes) {
  for (size_t left = count * elementBytes; left != 0; drainIfFull()) {
    const size_t bytes = std::min(left, kBufferBytes);
    buffer_.append(reinterpret_cast<const char*>(elements), bytes);
    for (auto each = buffer_.end() - bytes; elementBytes > 1 && each != buffer_.end(); each += elementBytes) {
      std::reverse(each, each + elementBytes);
    }
    elements += bytes;
    left -= bytes;
  }
}

void HprofFile::drainIfFull() {
  if (!segmentLengthOffset_ && buffer_.size() >= kBufferBytes) drain();
}

void HprofFile::drain() {
  if (error_ == 0 && !buffer_.empty() && gzwrite(stream_, buffer_.data(), buffer_.size()) == 0)
    error_ = errno;
  buffer_.clear();
}

std::expected<void, std::string> HprofFile::finish() {
  if (stream_ != nullptr) {
    beginRecord(Tag::End, 0);
    drain();
    if (gzclose(std::exchange(stream_, nullptr)) != Z_OK && error_ == 0) error_ = errno;
  }
  if (error_ != 0) return std::unexpected(std::strerror(error_));
  return {};
}

}  // namespace jkiln
