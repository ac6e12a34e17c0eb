#include "runtime/core/loading/boot_classes.h"

#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <vector>

#include "classfile/jar_file.h"
#include "classfile/modified_utf8.h"
#include "classfile/module_image.h"
#include "classfile/scratch_arena.h"
#include "runtime/base/options.h"
#include "runtime/core/bootstraps/form_memos.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/defining.h"
#include "runtime/core/loading/loading.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {
namespace {

// A package of a named module is looked for in that module alone.
const Module* moduleToSearch(std::string_view className) {
  if (!isJavaBaseDefined()) return javaBaseModule();
  const Package* package = bootLoader()->packages().find(packageNameOf(className));
  return package != nullptr ? package->module : bootLoader()->unnamedModule();
}

Thrown throwUnreadable(Thread& thread, std::string_view name, std::string_view reason) {
  return throwFormatted(thread, "java/lang/NoClassDefFoundError", "{} ({})", name, reason);
}

Throws<Class*> define(Thread& thread, const Definition& definition, const char* packageSource) {
  Class* klass = TRY(defineClass(thread, definition));
  const char* none = nullptr;
  klass->package->source.compare_exchange_strong(none, packageSource);
  return klass;
}

}  // namespace

BootClassPath::Content BootClassPath::Entry::read(const std::string& fileName,
                                                  classfile::Allocator allocator) const {
  if (jar) {
    const classfile::JarFile::Entry* entry = jar->find(fileName);
    return entry == nullptr ? Content() : Content(jar->read(*entry, allocator));
  }
  const auto file = classfile::MappedFile::open(path + '/' + fileName);
  return file ? Content(allocator.copyArray(file->bytes())) : Content();
}

// As on any class path, an entry that is absent or is no archive is passed over.
bool BootClassPath::addEntry(const std::string& module, const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return false;
  std::optional<classfile::JarFile> jar;
  if (!S_ISDIR(status.st_mode)) {
    auto opened = classfile::JarFile::open(path);
    if (!opened) return false;
    jar = std::move(*opened);
  }
  auto* entry = new Entry{.module = module, .path = path, .jar = std::move(jar)};
  std::atomic<Entry*>* link = &firstEntry_;
  for (Entry* seen = nullptr; !link->compare_exchange_strong(seen, entry); seen = nullptr) {
    link = &seen->next;
  }
  return true;
}

void BootClassPath::open(const Options& options) {
  auto opened = classfile::ModuleImage::open(options.javaHome + "/lib/modules");
  if (!opened) {
    fmt::print(stderr, "Error occurred during initialization of VM\n{}\n", opened.error());
    std::_Exit(1);
  }
  image_ = std::move(*opened);
  for (const PatchedModule& patch : options.loading.patchedModules) {
    for (const std::string& path : patch.paths) {
      addEntry(patch.module, path);
    }
  }
  for (const std::string& path : options.loading.bootClassPathAppend) {
    addEntry("", path);
  }
}

Throws<Class*> BootClassPath::load(Thread& thread, std::string_view name) const {
  const Module* module = moduleToSearch(name);
  Definition definition{.loader = bootLoader(), .name = name, .mayLoseRace = true};

  for (const Entry* next = firstEntry_; next != nullptr; next = next->next) {
    const Entry& entry = *next;
    // A name with a dot is no class's, and could lead out of the folder.
    if (entry.module != module->name || name.contains('.')) continue;
    classfile::ScratchArena scratch;
    const Content content = entry.read(classfile::toStandardUtf8(name) + ".class", scratch.allocator());
    if (!content) return throwUnreadable(thread, name, content.error());
    if (!*content) continue;
    definition.bytes = **content;
    definition.source = entry.path;
    definition.copyBytes = definition.alwaysCheckFormat = true;
    return define(thread, definition, entry.path.c_str());
  }

  const auto resource = module->isNamed() ? image_->findClass(module->name, name) : std::nullopt;
  if (!resource) {
    definition.bytes = classfile::asBytes(findSpecies(name));
    definition.source = "java.lang.invoke.BoundMethodHandle";
    return definition.bytes.empty() ? nullptr : defineClass(thread, definition);
  }
  const auto bytes = image_->read(*resource, classfile::Allocator::of(bootLoader()->arena()));
  if (!bytes) return throwUnreadable(thread, name, bytes.error());
  definition.bytes = *bytes;
  definition.copyBytes = bootLoader()->space().shelves != nullptr;
  definition.source = module->location.empty() ? "jrt:/java.base" : module->location;
  return define(thread, definition, image_->path().c_str());
}

}  // namespace jkiln
