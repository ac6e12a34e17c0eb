#include "runtime/core/image/archived_modules.h"

#include "runtime/core/loading/loading.h"
#include "runtime/core/loading/mirrors.h"
#include "runtime/library/known.h"

namespace jkiln {

namespace {

constinit const KnownField vmModuleField("java/lang/Module", "vmmodule", "I");

std::vector<uint32_t> indicesOf(const ModuleSet& set, const std::vector<const Module*>& modules) {
  std::vector<uint32_t> indices;
  for (uint32_t index = 0; index < modules.size(); ++index) {
    if (set.contains(modules[index])) indices.push_back(index);
  }
  return indices;
}

Module* defineModule(Thread& thread, const ArchivedModule& archived, Handle roots) {
  const Local classLoader(thread, roots->element(archived.classLoader));
  Loader* loader = loaderOf(thread, classLoader);
  const MutexLock lock(loader->mutex);
  Module* module =
      archived.name == javaBaseModule()->name ? javaBaseModule() : loader->addModule(archived.name);
  module->version = archived.version;
  module->location = archived.location;
  module->isOpen = archived.isOpen;
  module->readsAllUnnamed = archived.readsAllUnnamed;
  module->object = roots->element(archived.object).get();
  module->object->store<uint32_t>(vmModuleField.offset(), LowPointer(module).address());
  loader->space().noteChangedRoot();
  return module;
}

void connect(Module& module, const ArchivedModule& archived, const std::vector<Module*>& modules) {
  Loader& loader = *module.loader;
  for (const uint32_t other : archived.reads) {
    module.reads.add(loader.arena(), modules[other]);
  }
  const MutexLock lock(loader.mutex);
  for (const auto& [name, isExportedToAll, isExportedToUnnamed, exportedTo] : archived.packages) {
    Package* package = loader.packages().find(name);
    if (package == nullptr) package = loader.addPackage(name, &module);
    package->isExportedToAll = isExportedToAll;
    package->isExportedToUnnamed = isExportedToUnnamed;
    for (const uint32_t reader : exportedTo) {
      package->exportedTo.add(loader.arena(), modules[reader]);
    }
  }
}

}  // namespace

std::span<const ArchivedModule> archiveModules(ImageDraft& draft, HeapArchiver& archiver) {
  std::vector<const Module*> modules;
  for (const ClassSpace* space : the<LoadedClasses>().spaces()) {
    if (!space->isLoadersOwn()) continue;
    space->loader()->forEachModule([&](const Module& module) {
      if (module.isNamed()) modules.push_back(&module);
    });
  }

  std::vector<ArchivedModule> archived;
  for (const Module* module : modules) {
    std::vector<ArchivedPackage> packages;
    module->loader->packages().forEach([&](const Package* package) {
      if (package->module != module) return;
      packages.push_back({.name = draft.add(package->name),
                          .isExportedToAll = package->isExportedToAll,
                          .isExportedToUnnamed = package->isExportedToUnnamed,
                          .exportedTo = draft.add(indicesOf(package->exportedTo, modules))});
    });
    archived.push_back({.name = draft.add(module->name),
                        .version = draft.add(module->version),
                        .location = draft.add(module->location),
                        .object = archiver.addRoot(module->object),
                        .classLoader = archiver.addRoot(module->loader->object().get().get()),
                        .isOpen = module->isOpen,
                        .readsAllUnnamed = module->readsAllUnnamed,
                        .reads = draft.add(indicesOf(module->reads, modules)),
                        .packages = draft.add(packages)});
  }
  return draft.add(archived);
}

void defineModules(Thread& thread, std::span<const ArchivedModule> modules, Handle roots) {
  std::vector<Module*> defined;
  for (const ArchivedModule& archived : modules) {
    defined.push_back(defineModule(thread, archived, roots));
  }
  for (size_t index = 0; index < modules.size(); ++index) {
    connect(*defined[index], modules[index], defined);
  }
  adoptEarlyMirrors();
}

}  // namespace jkiln
