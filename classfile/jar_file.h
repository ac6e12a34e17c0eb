#pragma once

#include <cstdint>
#include <expected>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/allocator.h"
#include "classfile/bytes.h"
#include "classfile/mapped_file.h"

namespace jkiln::classfile {

// A zip archive: stored or deflated, zip64 or not, with anything (a launch script) before it.
// Immutable once open, so threads may share it. Every error names the file.
class JarFile {
 public:
  struct Entry {
    std::string_view name;
    uint64_t headerOffset;
    uint64_t compressedSize;
    uint64_t size;
    uint32_t crc;
    uint16_t method;
    uint16_t flags;
  };

  static std::expected<JarFile, std::string> open(const std::string& path);
  // Borrows `bytes`. `path` is only for errors.
  static std::expected<JarFile, std::string> fromBytes(Bytes bytes, std::string path);

  const std::string& path() const { return path_; }
  // Sorted by name.
  std::span<const Entry> entries() const { return entries_; }
  // `name` is like "java/lang/Object.class". Null if there is none.
  const Entry* find(std::string_view name) const;
  // The entry's content, checked against its CRC. It is placed in `allocator`, so it outlives the archive.
  std::expected<Bytes, std::string> read(const Entry& entry, Allocator allocator) const;

 private:
  JarFile() = default;

  std::string path_;
  MappedFile file_;
  Bytes archive_;  // Without the prefix.
  std::vector<Entry> entries_;
};

}  // namespace jkiln::classfile
