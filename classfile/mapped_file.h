#pragma once

#include <expected>
#include <string>
#include <utility>

#include "classfile/bytes.h"

namespace jkiln::classfile {

// A whole file, mapped read-only. Moving it does not move its bytes.
class MappedFile {
 public:
  // The error names the file and the cause.
  static std::expected<MappedFile, std::string> open(const std::string& path);

  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  Bytes bytes() const { return bytes_; }

 private:
  Bytes bytes_;
};

}  // namespace jkiln::classfile
