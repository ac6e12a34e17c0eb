#pragma once

#include <map>
#include <optional>
#include <string>

#include "classfile/jar_file.h"
#include "classfile/module_image.h"
#include "tools/lab/result.h"
#include "tools/lab/runs.h"

namespace jkiln::lab {

struct FoundClass {
  std::string source;
  std::string bytes;
};

// The class path that these arguments of `java` give.
std::string classPathOf(const Arguments& program);

// Finds files in a JDK and along paths of folders and archives, which it keeps open.
class FileFinder {
 public:
  using Found = Result<std::optional<FoundClass>>;

  // With no home it takes the JDK in use.
  explicit FileFinder(std::string javaHome = "") : javaHome_(std::move(javaHome)) {}

  // Looks in the JDK, and then along the path. `name` has dots or slashes.
  Found findClass(std::string name, const std::string& classPath);
  // Looks along the path, and then in the JDK's src.zip. `name` is as in "java/util/Map.java".
  Found findSource(const std::string& name, const std::string& sourcePath);

 private:
  Result<std::string_view> moduleOf(const std::string& name);
  Found findAlong(const std::string& path, const std::string& fileName);
  Found findIn(const std::string& entry, const std::string& fileName);

  std::string javaHome_;
  std::optional<classfile::ModuleImage> image_;
  std::map<std::string, classfile::JarFile> archives_;
};

}  // namespace jkiln::lab
