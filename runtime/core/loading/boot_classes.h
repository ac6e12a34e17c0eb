#pragma once

#include <atomic>
#include <expected>
#include <optional>
#include <string>

#include "classfile/jar_file.h"
#include "classfile/module_image.h"
#include "runtime/base/options.h"
#include "runtime/base/throws.h"

namespace jkiln {

struct Class;
class Thread;

// Where the boot loader finds classes: --patch-module, the module image, and -Xbootclasspath/a.
class BootClassPath {
 public:
  // Ends the process with a message if the module image cannot be read.
  void open(const Options& options);

  // Adds a folder or a jar to the end. False if it is neither. Any thread may, at any time.
  bool append(const std::string& path) { return addEntry("", path); }
  // Reads and defines a class that is not yet loaded. Null if the boot loader has none of that name.
  Throws<Class*> load(Thread& thread, std::string_view name) const;

  const classfile::ModuleImage& modules() const { return *image_; }

 private:
  // No bytes if there is no such file; an error if there is one that cannot be read.
  using Content = std::expected<std::optional<classfile::Bytes>, std::string>;

  // A folder or a jar.
  struct Entry {
    std::string module;  // The one that it patches; empty on the appended path.
    std::string path;
    std::optional<classfile::JarFile> jar;
    std::atomic<Entry*> next = nullptr;

    Content read(const std::string& fileName, classfile::Allocator allocator) const;
  };

  bool addEntry(const std::string& module, const std::string& path);

  std::optional<classfile::ModuleImage> image_;
  std::atomic<Entry*> firstEntry_ = nullptr;
};

}  // namespace jkiln
