#include "tools/lab/class_finder.h"

#include <algorithm>
#include <filesystem>

#include "classfile/jar_file.h"
#include "classfile/module_image.h"
#include "classfile/scratch_arena.h"
#include "runtime/base/os.h"
#include "runtime/base/text.h"
#include "tools/launcher/jdk.h"

namespace jkiln::lab {
namespace {

using Found = Result<std::optional<FoundClass>>;

Found findInJdk(const std::string& name) {
  const auto image =
      LAB_TRY(classfile::ModuleImage::open(LAB_TRY(launcher::Jdk::find()).home + "/lib/modules"));
  const std::string_view module = image.moduleOfPackage(name.substr(0, name.rfind('/')));
  const auto resource = image.findClass(module, name);
  if (!resource) return std::nullopt;
  classfile::ScratchArena arena;
  return FoundClass{fmt::format("jrt:/{}/{}.class", module, name),
                    std::string(classfile::asText(LAB_TRY(image.read(*resource, arena.allocator()))))};
}

Found findIn(const std::string& entry, const std::string& fileName) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(entry, absent)) {
    const std::string path = entry + "/" + fileName;
    return os::readFile(path).transform(
        [&](std::string bytes) { return FoundClass{path, std::move(bytes)}; });
  }
  const auto jar = LAB_TRY(classfile::JarFile::open(entry));
  const classfile::JarFile::Entry* file = jar.find(fileName);
  if (file == nullptr) return std::nullopt;
  classfile::ScratchArena arena;
  return FoundClass{fmt::format("jar:{}!/{}", entry, fileName),
                    std::string(classfile::asText(LAB_TRY(jar.read(*file, arena.allocator()))))};
}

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

Found findClass(std::string name, const std::string& classPath) {
  std::ranges::replace(name, '.', '/');
  if (Found found = findInJdk(name); !found || *found) return found;
  for (const std::string& entry : split(classPath, ':')) {
    for (const std::string& place : expand(entry)) {
      if (Found found = findIn(place, name + ".class"); !found || *found) return found;
    }
  }
  return std::nullopt;
}

}  // namespace jkiln::lab
