#include "tools/lab/class_finder.h"

#include <algorithm>
#include <filesystem>

#include "classfile/scratch_arena.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "tools/launcher/jdk.h"

namespace jkiln::lab {
namespace {

// FOLDER/* stands for the jars in it.
std::vector<std::string> expand(const std::string& entry) {
  if (entry != "*" && !entry.ends_with("/*")) return {entry};
  std::vector<std::string> jars;
  std::error_code absent;
  for (const auto& file :
       std::filesystem::directory_iterator(entry.substr(0, entry.size() - 1) + ".", absent)) {
    if (file.path().extension() == ".jar") jars.push_back(file.path());
  }
  std::ranges::sort(jars);
  return jars;
}

}  // namespace

std::string classPathOf(const Arguments& program) {
  for (size_t index = 0; index + 1 < program.size(); ++index) {
    const std::string& word = program[index];
    if (word == "-cp" || word == "-classpath" || word == "--class-path" || word == "-jar")
      return program[index + 1];
  }
  const char* variable = std::getenv("CLASSPATH");
  return variable != nullptr ? variable : ".";
}

Result<std::string_view> FileFinder::moduleOf(const std::string& name) {
  if (!image_) {
    std::error_code absent;
    if (!std::filesystem::exists(javaHome_ + "/lib/modules", absent) || javaHome_.empty())
      javaHome_ = LAB_TRY(launcher::Jdk::find()).home;
    image_ = LAB_TRY(classfile::ModuleImage::open(javaHome_ + "/lib/modules"));
  }
  return image_->moduleOfPackage(name.substr(0, name.rfind('/')));
}

FileFinder::Found FileFinder::findIn(const std::string& entry, const std::string& fileName) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(entry, absent)) {
    const std::string path = entry + "/" + fileName;
    return os::readFile(path).transform(
        [&](std::string bytes) { return FoundClass{path, std::move(bytes)}; });
  }
  if (!archives_.contains(entry)) archives_.emplace(entry, LAB_TRY(classfile::JarFile::open(entry)));
  const classfile::JarFile& jar = archives_.at(entry);
  const classfile::JarFile::Entry* file = jar.find(fileName);
  if (file == nullptr) return std::nullopt;
  classfile::ScratchArena arena;
  return FoundClass{fmt::format("jar:{}!/{}", entry, fileName),
                    std::string(classfile::asText(LAB_TRY(jar.read(*file, arena.allocator()))))};
}

FileFinder::Found FileFinder::findAlong(const std::string& path, const std::string& fileName) {
  if (path.empty()) return std::nullopt;
  for (const std::string& entry : split(path, ':')) {
    for (const std::string& place : expand(entry)) {
      if (Found found = findIn(place, fileName); !found || *found) return found;
    }
  }
  return std::nullopt;
}

FileFinder::Found FileFinder::findClass(std::string name, const std::string& classPath) {
  std::ranges::replace(name, '.', '/');
  const std::string_view module = LAB_TRY(moduleOf(name));
  const auto resource = image_->findClass(module, name);
  if (!resource) return findAlong(classPath, name + ".class");
  classfile::ScratchArena arena;
  return FoundClass{fmt::format("jrt:/{}/{}.class", module, name),
                    std::string(classfile::asText(LAB_TRY(image_->read(*resource, arena.allocator()))))};
}

FileFinder::Found FileFinder::findSource(const std::string& name, const std::string& sourcePath) {
  if (Found found = findAlong(sourcePath, name); !found || *found) return found;
  const std::string_view module = LAB_TRY(moduleOf(name));
  if (module.empty()) return std::nullopt;
  return findIn(javaHome_ + "/lib/src.zip", fmt::format("{}/{}", module, name));
}

}  // namespace jkiln::lab
