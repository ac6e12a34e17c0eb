#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/allocator.h"
#include "classfile/bytes.h"
#include "classfile/mapped_file.h"

namespace jkiln::classfile {

// The JDK's lib/modules, in jimage format 1.0. Immutable once open, so threads may share it. Every view that
// it returns lasts as long as the image. Every error names the file.
class ModuleImage {
 public:
  // The resource "/module/parent/base.extension".
  struct Resource {
    std::string_view module;
    std::string_view parent;
    std::string_view base;
    std::string_view extension;
    uint64_t offset = 0;
    uint64_t compressedSize = 0;  // 0 if it is not compressed.
    uint64_t size = 0;
  };

  static std::expected<ModuleImage, std::string> open(const std::string& path);

  const std::string& path() const { return path_; }

  // As in find("java.base", "java/lang/Object.class").
  std::optional<Resource> find(std::string_view module, std::string_view name) const;
  // As in findClass("java.base", "java/lang/Object").
  std::optional<Resource> findClass(std::string_view module, std::string_view className) const;
  // The module that holds a package such as "java/lang", or empty.
  std::string_view moduleOfPackage(std::string_view package) const;
  // The files of all modules, in no particular order.
  std::vector<Resource> resources() const;

  // The content, in place. Only a compressed resource uses `allocator`.
  std::expected<Bytes, std::string> read(const Resource& resource, Allocator allocator) const;

 private:
  ModuleImage() = default;

  Resource resourceAt(uint32_t index) const;
  std::string_view stringAt(uint64_t offset) const;
  std::optional<Bytes> storedBytes(const Resource& resource) const;

  std::string path_;
  MappedFile file_;
  uint32_t tableLength_ = 0;
  Bytes redirects_;
  Bytes offsets_;
  Bytes locations_;
  Bytes strings_;
  Bytes contents_;
};

}  // namespace jkiln::classfile
