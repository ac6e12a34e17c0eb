#include "runtime/model/loader.h"

#include "runtime/base/options.h"
#include "runtime/base/settings.h"
#include "runtime/model/loaded_classes.h"

namespace jkiln {

Loader::Loader(MetadataArena& home)
    : kind_(LoaderKind::Boot),
      space_(home.create<ClassSpace>(this, /*isCollectable=*/false, /*isLoadersOwn=*/true)),
      description_(arena().copy("'bootstrap'")) {
  unnamedModule_ = addModule("");
}

Loader::Loader(const LoaderTraits& traits)
    : kind_(traits.kind),
      isParallelCapable_(traits.isParallelCapable),
      object_(traits.object.get()),
      objectClass_(traits.objectClass),
      parent_(traits.parent),
      space_(ClassSpace::createForLoader(this, !isBuiltIn())),
      description_(arena().copy(traits.description)) {
  space_->setKeeper(&object_);
  // Some programs overwrite the `parent` field.
  if (!parent_->isBuiltIn()) space_->newRoot(parent_->object_);
  unnamedModule_ = addModule("");
  unnamedModule_->object = traits.unnamedModule.get();
  unnamedModule_->identityHash = traits.unnamedModuleHash;
}

Package* Loader::packageFor(std::string_view name) {
  if (Package* package = packages_.find(name)) return package;
  const MutexLock lock(mutex);
  if (Package* package = packages_.find(name)) return package;
  return addPackage(name, isBoot() && !isJavaBaseDefined() ? javaBaseModule() : unnamedModule_);
}

Module* Loader::findModule(std::string_view name) const {
  Module* module = firstModule_.load(std::memory_order_acquire);
  while (module != nullptr && module->name != name) {
    module = module->nextInLoader;
  }
  return module;
}

Module* Loader::addModule(std::string_view name) {
  auto* module = arena().create<Module>();
  module->id = the<LoadedClasses>().newModuleId();
  module->name = arena().copy(name);
  module->loader = this;
  module->nextInLoader = firstModule_.load(std::memory_order_relaxed);
  firstModule_.store(module, std::memory_order_release);
  return module;
}

Package* Loader::addPackage(std::string_view name, Module* module) {
  auto* package = arena().create<Package>();
  package->name = arena().copy(name);
  package->module = module;
  packages_.add(arena(), package);
  return package;
}

void Loader::visitRoots(RootVisitor& visitor) {
  visitor.visit(object_);
  for (Module* module = firstModule_; module != nullptr; module = module->nextInLoader) {
    visitor.visit(module->object);
  }
}

Loader::Derivation::Derivation(Loader& loader, const Thread& thread, std::string_view name)
    : loader_(loader), thread_(thread), name_(name) {
  const MutexLock lock(loader.mutex);
  next_ = std::exchange(loader.derivations_, this);
  for (const Derivation* other = next_; other != nullptr; other = other->next_) {
    if (&other->thread_ == &thread && other->name_ == name) isCircular_ = true;
  }
}

Loader::Derivation::~Derivation() {
  const MutexLock lock(loader_.mutex);
  Derivation** link = &loader_.derivations_;
  while (*link != this) {
    link = &(*link)->next_;
  }
  *link = next_;
}

bool isPrivileged(const Loader* loader) { return loader->kind() <= LoaderKind::Platform; }

bool isVerified(const Loader* loader) {
  if (loader->kind() == LoaderKind::Reflection) return false;
  return vmOptions().loading.verify == VerifyMode::All ||
         (vmOptions().loading.verify == VerifyMode::NonBoot && !loader->isBoot());
}

}  // namespace jkiln
