// java.lang.Module, and what jdk.internal.loader.BootLoader asks about packages. The library has checked the
// arguments, but for what only the VM knows.
#include <algorithm>
#include <vector>

#include "runtime/core/concurrency/monitors.h"
#include "runtime/core/execution/exceptions.h"
#include "runtime/core/loading/known_loading.h"
#include "runtime/core/loading/loading.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/core/objects/allocation.h"
#include "runtime/core/objects/strings.h"
#include "runtime/library/known.h"
#include "runtime/library/string_object.h"
#include "runtime/model/loaded_classes.h"
#include "runtime/model/loader.h"
#include "runtime/services/natives/natives.h"

namespace jkiln {
namespace {

constexpr std::string_view kModule = "java/lang/Module";
constexpr std::string_view kBootLoader = "jdk/internal/loader/BootLoader";
constexpr std::string_view kIllegalArgument = "java/lang/IllegalArgumentException";

constinit const KnownField vmModuleField(kModule, "vmmodule", "I");
constinit const KnownField nameField(kModule, "name", "Ljava/lang/String;");
constinit const KnownField loaderField(kModule, "loader", "Ljava/lang/ClassLoader;");
constinit const KnownClass stringArrayClass("[Ljava/lang/String;");

std::string internalName(Ref string) {
  std::string name = toModifiedUtf8(string);
  std::ranges::replace(name, '.', '/');
  return name;
}

Loader* loaderOfModule(Thread& thread, Handle module) {
  const Local classLoader(thread, module->loadRef(loaderField.offset()));
  return loaderOf(thread, classLoader);
}

Throws<Module*> moduleFor(Thread& thread, Handle object) {
  if (!object) return throwNullPointer(thread);
  if (!object->loadRef(nameField.offset())) return loaderOfModule(thread, object)->unnamedModule();
  const auto address = object->load<uint32_t>(vmModuleField.offset(), std::memory_order_acquire);
  if (address == 0) return throwNew(thread, kIllegalArgument, "the module is not defined to the VM");
  return LowPointer<Module>::fromAddress(address).get();
}

// Why the loader cannot have such a module; empty if it can.
std::string findConflict(const Loader* loader, std::string_view name, std::span<const std::string> packages) {
  if (loader->findModule(name) != nullptr) return fmt::format("Module {} is already defined", name);
  for (const std::string& packageName : packages) {
    const Package* package = loader->packages().find(packageName);
    if (package == nullptr) continue;
    const std::string owner = package->module->isNamed()
                                  ? fmt::format("another module, {},", package->module->name)
                                  : "the unnamed module";
    return fmt::format("Package {} for module {} is already in {} defined to the class loader", packageName,
                       name, owner);
  }
  return {};
}

Throws<> defineModule(Thread& thread, Handle object, bool isOpen, Handle version, Handle location,
                      Handle packageNames) {
  Loader* loader = loaderOfModule(thread, object);
  const std::string name = toModifiedUtf8(object->loadRef(nameField.offset()));
  std::vector<std::string> packages;
  for (int32_t index = 0; packageNames && index < packageNames->length(); ++index) {
    const std::string& package = packages.emplace_back(internalName(packageNames->element(index)));
    if (!isPrivileged(loader) && (package == "java" || package.starts_with("java/"))) {
      return throwFormatted(thread, kIllegalArgument,
                            "Class loader (instance of): {} tried to define prohibited package name: {}",
                            loader->object()->klass()->javaName(), classfile::dottedName(package));
    }
  }

  const bool isJavaBase = loader->isBoot() && name == javaBaseModule()->name && !isJavaBaseDefined();
  Module* module = nullptr;
  std::string conflict;
  {
    const MutexLock lock(loader->mutex);
    if (!isJavaBase) conflict = findConflict(loader, name, packages);
    if (conflict.empty()) {
      module = isJavaBase ? javaBaseModule() : loader->addModule(name);
      module->isOpen = isOpen;
      if (version) module->version = loader->arena().copy(toModifiedUtf8(version.get()));
      if (location) module->location = loader->arena().copy(toModifiedUtf8(location.get()));
      module->object = object.get().get();
      loader->space().noteChangedRoot();
      for (const std::string& package : packages) {
        if (loader->packages().find(package) == nullptr) loader->addPackage(package, module);
      }
    }
  }
  if (module == nullptr) return throwNew(thread, "java/lang/IllegalStateException", conflict);
  object->store<uint32_t>(vmModuleField.offset(), LowPointer(module).address(), std::memory_order_release);
  if (isJavaBase) adoptEarlyMirrors();
  return {};
}

// A null `to` stands for all unnamed modules.
Throws<> addReads(Thread& thread, Handle from, Handle to) {
  Module* reader = TRY(moduleFor(thread, from));
  if (!to) {
    reader->readsAllUnnamed = true;
  } else if (const Module* other = TRY(moduleFor(thread, to)); !reader->canRead(other)) {
    reader->reads.add(reader->loader->arena(), other);
  }
  return {};
}

// Null if the module exports everything anyway.
Throws<Package*> packageToExport(Thread& thread, Handle from, Handle packageName) {
  const Module* module = TRY(moduleFor(thread, from));
  if (!packageName) return throwNullPointer(thread);
  if (!module->isNamed() || module->isOpen) return nullptr;
  const std::string name = internalName(packageName.get());
  Package* package = module->loader->packages().find(name);
  if (package != nullptr && package->module == module) return package;
  return throwFormatted(thread, kIllegalArgument, "Package {} not found in from_module {}", name,
                        module->name);
}

Throws<> addExports(Thread& thread, Handle from, Handle packageName, Handle to) {
  const Module* reader = TRY(moduleFor(thread, to));
  Package* package = TRY(packageToExport(thread, from, packageName));
  if (package != nullptr && !package->isExportedTo(reader)) {
    package->exportedTo.add(package->module->loader->arena(), reader);
  }
  return {};
}

Throws<> addExportsToAll(Thread& thread, Handle from, Handle packageName) {
  if (Package* package = TRY(packageToExport(thread, from, packageName))) package->isExportedToAll = true;
  return {};
}

Throws<> addExportsToAllUnnamed(Thread& thread, Handle from, Handle packageName) {
  if (Package* package = TRY(packageToExport(thread, from, packageName))) package->isExportedToUnnamed = true;
  return {};
}

void setBootUnnamedModule(Thread& thread, Handle object) {
  Module* module = bootLoader()->unnamedModule();
  module->object = object.get().get();
  bootLoader()->space().noteChangedRoot();
  module->identityHash = identityHash(thread, module->object);
}

// The packages from which the boot loader has loaded a class.
Throws<Ref> getSystemPackageNames(Thread& thread) {
  std::vector<std::string_view> names;
  bootLoader()->packages().forEach([&](const Package* package) {
    if (package->source != nullptr && !package->name.empty()) names.push_back(package->name);
  });
  const Local array(thread,
                    TRY(allocateArray(thread, TRY(loadKnown(thread, stringArrayClass)), names.size())));
  for (size_t index = 0; index < names.size(); ++index) {
    const Ref name = TRY(newString(thread, names[index]));
    array->setElement(index, name);
  }
  return array.get();
}

Throws<Ref> getSystemPackageLocation(Thread& thread, Handle name) {
  const Package* package = bootLoader()->packages().find(toModifiedUtf8(name.get()));
  if (package == nullptr || package->source == nullptr) return Ref();
  const std::string_view location = package->module->location;
  return newString(thread, location.empty() ? package->source.load() : location);
}

constexpr std::array kNatives = {
    native<defineModule>(kModule, "defineModule0"),
    native<addReads>(kModule, "addReads0"),
    native<addExports>(kModule, "addExports0"),
    native<addExportsToAll>(kModule, "addExportsToAll0"),
    native<addExportsToAllUnnamed>(kModule, "addExportsToAllUnnamed0"),
    native<setBootUnnamedModule>(kBootLoader, "setBootLoaderUnnamedModule0"),
    native<getSystemPackageNames>(kBootLoader, "getSystemPackageNames"),
    native<getSystemPackageLocation>(kBootLoader, "getSystemPackageLocation"),
};
const NativeTable table(kNatives);

}  // namespace
}  // namespace jkiln
