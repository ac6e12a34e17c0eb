#include "runtime/model/modules.h"

#include <fmt/core.h>

#include "runtime/model/loaded_classes.h"
#include "runtime/model/loader.h"

namespace jkiln {
namespace {

// The JDK's own modules go without their version, which would be the same in every message.
bool showsVersion(const Module* module) {
  if (module->version.empty()) return false;
  if (module->location.starts_with("jrt:/java.")) return false;
  return !(isPrivileged(module->loader) && module->location.starts_with("jrt:/jdk."));
}

std::string describePlace(const Class* klass) {
  const Module* module = moduleOf(klass);
  const std::string_view loader = klass->loader->description();
  if (!module->isNamed()) return fmt::format("unnamed module of loader {}", loader);
  if (!showsVersion(module)) return fmt::format("module {} of loader {}", module->name, loader);
  return fmt::format("module {}@{} of loader {}", module->name, module->version, loader);
}

}  // namespace

bool ModuleSet::contains(const Module* module) const {
  for (const Link* link = first_.load(std::memory_order_acquire); link != nullptr; link = link->next) {
    if (link->moduleId == module->id) return true;
  }
  return false;
}

void ModuleSet::add(MetadataArena& arena, const Module* module) {
  if (contains(module)) return;
  Link* link = arena.create<Link>(first_.load(), module->id);
  while (!first_.compare_exchange_weak(link->next, link)) {
  }
}

bool Module::canRead(const Module* other) const {
  if (!isNamed() || other == this || other == javaBaseModule()) return true;
  return (!other->isNamed() && readsAllUnnamed) || reads.contains(other);
}

bool Package::isExportedTo(const Module* reader) const {
  if (isExportedToAll || !module->isNamed() || module->isOpen || reader == module) return true;
  return (!reader->isNamed() && isExportedToUnnamed) || exportedTo.contains(reader);
}

std::string_view packageNameOf(std::string_view className) {
  const size_t slash = className.rfind('/');
  return className.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string describeLoader(const Loader* loader) { return std::string(loader->description()); }

std::string describeModule(const Module* module) {
  if (module->isNamed()) return fmt::format("module {}", module->name);
  return fmt::format("unnamed module @{:#x}", module->identityHash);
}

std::string describeOrigin(const Class* klass) {
  return fmt::format("{} is in {}", klass->javaName(), describePlace(klass));
}

std::string describeOriginAndParent(const Class* klass) {
  if (klass->loader->isBuiltIn()) return describeOrigin(klass);
  return fmt::format("{}, parent loader {}", describeOrigin(klass), klass->loader->parent()->description());
}

std::string_view describeKind(const Class* klass) {
  if (klass->isInterface()) return "interface";
  return klass->isAbstract() ? "abstract class" : "class";
}

std::string describeOrigins(const Class* first, const Class* second) {
  if (moduleOf(first) != moduleOf(second)) {
    return fmt::format("{}; {}", describeOrigin(first), describeOrigin(second));
  }
  return fmt::format("{} and {} are in {}", first->javaName(), second->javaName(), describePlace(second));
}

std::string versionedNameOf(const Module& module) {
  return fmt::format("{}{}{}", module.name, module.version.empty() ? "" : "@", module.version);
}

}  // namespace jkiln
